// All of spry's C++ interface.
#pragma once

#include "spry/builder.hpp"
#include "spry/edit.hpp"
#include "spry/enums.generated.hpp"
#include "spry/environment.hpp"
#include "spry/optimizer.hpp"
#include "spry/result.hpp"
#include "spry/specializer.hpp"
#include "spry/text.hpp"
#include "spry/validator.hpp"
