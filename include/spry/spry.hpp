// All of spry's C++ interface.
#pragma once

// Xlib, which vulkan.h may bring in, has macros with the names of two enumerators.
#pragma push_macro("Bool")
#pragma push_macro("None")
#undef Bool
#undef None

#include "spry/builder.hpp"
#include "spry/checked.hpp"
#include "spry/diff.hpp"
#include "spry/edit.hpp"
#include "spry/enums.generated.hpp"
#include "spry/environment.hpp"
#include "spry/input.hpp"
#include "spry/instructions.hpp"
#include "spry/linker.hpp"
#include "spry/optimizer.hpp"
#include "spry/options.hpp"
#include "spry/pipeline.hpp"
#include "spry/reducer.hpp"
#include "spry/reflection.hpp"
#include "spry/result.hpp"
#include "spry/specializer.hpp"
#include "spry/text.hpp"
#include "spry/validator.hpp"
#include "spry/verify.hpp"

#pragma pop_macro("Bool")
#pragma pop_macro("None")
