// CONJUGO_DISPATCH(Result, name, Argument) defines conjugo::name(const Argument&) to call name##_on_target, as compiled
// for the best target that the CPU runs. It stands at the end of a file that includes <hwy/foreach_target.h>, and is
// empty on all but the last pass, which is why this header has no guard.
#include <hwy/highway.h>

#undef CONJUGO_DISPATCH
#if HWY_ONCE
#define CONJUGO_DISPATCH(Result, name, Argument)                                                     \
  namespace conjugo {                                                                                \
  HWY_EXPORT(name##_on_target);                                                                      \
  Result name(const Argument& argument) { return HWY_DYNAMIC_DISPATCH(name##_on_target)(argument); } \
  }
#else
#define CONJUGO_DISPATCH(Result, name, Argument)
#endif
