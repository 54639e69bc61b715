// The kernels of `upfirdn`, in their own tiles, over a signal that is converted and mixed on its way into
// shared memory. The taps stay real, so this takes half the multiplications of rotating them.
#include "mixed_signal.cuh"
#include "upfirdn_bands.cu"
#include "upfirdn_branches.cu"
#include "upfirdn_direct.cu"

template <class Stored> struct Mixed {};
template <class Stored, class Real> struct InputOf<Mixed<Stored>, Real, false> {
    using type = MixedSignal<Stored, Real>;
};

template <class Stored, class Tap> using MixedPolyphase = Polyphase<Mixed<Stored>, Tap, false>;
