/* Steps written in C++, for a test written in C. */
#ifndef CXX_STEPS_H
#define CXX_STEPS_H

#ifdef __cplusplus
extern "C" {
#endif

typedef void cxx_step(void);

void cxx_nothing(void);
/* The first call runs `initialiser`, as that of a local static. */
void cxx_use_static(cxx_step *initialiser);
/* Runs `step` in one of two std::call_once, and then throws out of it. */
void cxx_throw_in_once(int which, cxx_step *step);
void cxx_publish(int which);
void cxx_observe(int which);
/* Runs `step`, and makes the future ready once the main thread waits for it. */
void cxx_fulfil(cxx_step *step);
/* Runs `step`, and waits for the future. */
void cxx_await_future(cxx_step *step);

#ifdef __cplusplus
}
#endif

#endif
