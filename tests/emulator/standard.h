// What every kernel needs of the host, apart so that it can be precompiled.
#include <math.h>
