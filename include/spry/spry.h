/* spry's C interface, in the shared library spry-c. docs/c-api.md lists each function's flags. */
#ifndef SPRY_SPRY_H
#define SPRY_SPRY_H

#include <stddef.h>
#include <stdint.h>

#if defined(_WIN32) && defined(spry_c_EXPORTS)
#define SPRY_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define SPRY_API __attribute__((visibility("default")))
#else
#define SPRY_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef enum spry_status {
  SPRY_SUCCESS = 0,
  SPRY_BAD_INPUT = 1,    /* the module or the text is wrong */
  SPRY_BAD_ARGUMENT = 2, /* an unknown flag or environment, or a null pointer */
  SPRY_OUT_OF_MEMORY = 3
} spry_status;

/* Owns results and messages, and keeps its memory between calls, so reuse it. One thread may use it
 * at a time. */
typedef struct spry_context spry_context;

/* A module. One that spry gives lasts until the context gives another, or is destroyed, so it may
 * be the input of the next call. */
typedef struct spry_words {
  const uint32_t* data;
  size_t count;
} spry_words;

/* Text that spry gives ends in a null character, which `size` does not count. It lasts until the
 * context gives more, or is destroyed. */
typedef struct spry_text {
  const char* data;
  size_t size;
} spry_text;

/* "MAJOR.MINOR.PATCH" */
SPRY_API const char* spry_version(void);

/* Null if there is no memory. */
SPRY_API spry_context* spry_context_create(void);
/* Takes null too. */
SPRY_API void spry_context_destroy(spry_context* context);
/* Why the last call failed, or an empty string. It lasts until the next call. */
SPRY_API const char* spry_context_error(const spry_context* context);

/* `flags` are those of the command, with spaces between them, or null: "-Os --strict-float". A call
 * that fails leaves `*output` as it was. */

/* Does not validate, and is safe on any words. */
SPRY_API spry_status spry_optimize(spry_context* context, const char* flags, spry_words input,
                                   spry_words* output);
SPRY_API spry_status spry_validate(spry_context* context, const char* flags, spry_words input);
SPRY_API spry_status spry_assemble(spry_context* context, const char* flags, spry_text input,
                                   spry_words* output);
SPRY_API spry_status spry_disassemble(spry_context* context, const char* flags, spry_words input,
                                      spry_text* output);

#ifdef __cplusplus
}
#endif

#endif
