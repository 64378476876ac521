// This file brings in the library's exceptions, and the helper that suggests a fix for a misspelt name.
#pragma once

#include "lightproof/errors.h"
