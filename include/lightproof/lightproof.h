// The whole of Lightproof's public interface. docs/library.md is the guide.
#pragma once

#include "lightproof/calibrate.h"
#include "lightproof/estimator.h"
#include "lightproof/process.h"
#include "lightproof/render.h"
#include "lightproof/study.h"
