// Comes before all of Verilator's code, so that it behaves as a library should.
#pragma once

#include <cstdio>
#include <stdexcept>
#include <string>

// The standard output is for reports.
#define VL_PRINTF(...) fprintf(stderr, __VA_ARGS__)
#define VL_VPRINTF(format, arguments) vfprintf(stderr, format, arguments)

// Verilator's own versions of these end the process.
#define VL_USER_FATAL
#define VL_USER_STOP
#define VL_USER_FINISH
inline void vl_fatal(const char *file, int line, const char *, const char *what) {
    throw std::runtime_error(std::string(file) + ":" + std::to_string(line) + ": " + what);
}
inline void vl_stop(const char *file, int line, const char *) { vl_fatal(file, line, "", "$stop"); }
inline void vl_finish(const char *file, int line, const char *) { vl_fatal(file, line, "", "$finish"); }

// No loop of synthesisable Verilog goes round this often.
struct LoopBound {
    unsigned passes = 0;

    void count() {
        if (++passes >> 26) throw std::runtime_error("a hang: a loop in the Verilog never ends");
    }
};
#define BOUNDED_WHILE(...) for (LoopBound loop_bound; loop_bound.count(), (__VA_ARGS__);)
