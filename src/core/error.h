// The exceptions, with help for those who misspell a name.
#pragma once

#include "lightproof/errors.h"
