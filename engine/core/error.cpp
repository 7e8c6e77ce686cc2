#include "texelnet/error.hpp"

namespace texelnet {

// This puts the class's type information in this file, which is the only one that is always compiled with any.
Error::~Error() = default;

}  // namespace texelnet
