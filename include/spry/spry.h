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

/* Later releases may add values, all of them failures. */
typedef enum spry_status {
  SPRY_SUCCESS = 0,
  SPRY_BAD_INPUT = 1,    /* the module, the text or a value is wrong */
  SPRY_BAD_ARGUMENT = 2, /* an unknown flag or environment, or a null pointer */
  SPRY_OUT_OF_MEMORY = 3,
  SPRY_STATUS_MAX_ENUM = 0x7fffffff /* never returned; it fixes the type's size and range */
} spry_status;

/* What kind of failure it was, as spry::ErrorCode. Later releases may add values. */
typedef enum spry_error_code {
  SPRY_ERROR_INVALID = 0,     /* the module breaks a rule of SPIR-V or of its environment */
  SPRY_ERROR_MALFORMED = 1,   /* the words are no module, or a damaged one */
  SPRY_ERROR_SYNTAX = 2,      /* a text cannot be assembled */
  SPRY_ERROR_UNKNOWN = 3,     /* the module holds something that the grammar lacks */
  SPRY_ERROR_UNSUPPORTED = 4, /* what was asked cannot be done to this module */
  SPRY_ERROR_ARGUMENT = 5,    /* a flag, a pointer or a value is wrong */
  SPRY_ERROR_LIMIT = 6,       /* a limit was reached, or memory ran out */
  SPRY_ERROR_STOPPED = 7,     /* a callback ended the run */
  SPRY_ERROR_MAX_ENUM = 0x7fffffff
} spry_error_code;

/* As a `word_offset`, says that the error has no place in a module. */
#define SPRY_NO_OFFSET ((size_t)-1)

/* The first fault that a call found. Only spry makes these, so later releases may add fields at the
 * end. */
typedef struct spry_error {
  spry_error_code code;
  const char* message; /* without the word offset */
  size_t word_offset;  /* from the start of the module */
  uint32_t line;       /* in a text, from 1; otherwise zero */
  uint32_t column;
  int strict; /* the validator rejects what spirv-val accepts; see --lenient */
} spry_error;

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
/* The same for a program to act on, or null if the last call did not fail. */
SPRY_API const spry_error* spry_context_error_details(const spry_context* context);
/* What the last call tolerated or left unchecked, or an empty string. It lasts as long. */
SPRY_API const char* spry_context_warnings(const spry_context* context);
/* Frees the memory that the context keeps to make later calls quick. Its results and its error
 * stay. Takes null too. */
SPRY_API void spry_context_release_memory(spry_context* context);

/* `flags` are those of the command, with spaces between them, or null: "-Os --no-unroll". A call
 * that fails leaves `*output` as it was. */

/* Does not validate, and is safe on any words. */
SPRY_API spry_status spry_optimize(spry_context* context, const char* flags, spry_words input,
                                   spry_words* output);
SPRY_API spry_status spry_validate(spry_context* context, const char* flags, spry_words input);
SPRY_API spry_status spry_assemble(spry_context* context, const char* flags, spry_text input,
                                   spry_words* output);
SPRY_API spry_status spry_disassemble(spry_context* context, const char* flags, spry_words input,
                                      spry_text* output);
/* Gives the lines that changed. The text is empty if the modules differ only in their numbering. */
SPRY_API spry_status spry_diff(spry_context* context, const char* flags, spry_words before,
                               spry_words after, spry_text* output);

/* Later releases may add values. */
typedef enum spry_run_status {
  SPRY_RUN_FINISHED = 0,
  SPRY_RUN_UNDEFINED_BEHAVIOUR = 1,
  SPRY_RUN_STEP_LIMIT = 2,
  SPRY_RUN_UNSUPPORTED = 3,
  SPRY_RUN_INVALID = 4,
  SPRY_RUN_MAX_ENUM = 0x7fffffff
} spry_run_status;

/* Interprets an entry point. `output` is what it wrote, as `spry run` prints it, and then a line
 * that says why, if it did not finish; the call succeeds even so. */
SPRY_API spry_status spry_run(spry_context* context, const char* flags, spry_words input,
                              spry_run_status* status, spry_text* output);

typedef enum spry_verdict {
  SPRY_VERDICT_SAME = 0,
  SPRY_VERDICT_DIFFERENT = 1,
  SPRY_VERDICT_UNDECIDED = 2,
  SPRY_VERDICT_MAX_ENUM = 0x7fffffff
} spry_verdict;

/* Compares what two modules do; the call succeeds with any verdict. If a run shows a difference,
 * the report's last line is "flags: " and the flags that make spry_run show it. */
SPRY_API spry_status spry_verify(spry_context* context, const char* flags, spry_words before,
                                 spry_words after, spry_verdict* verdict, spry_text* report);

/* Gives a positive number if the module is interesting, zero if it is not, and a negative one to
 * stop. It may use the context. The words last only as long as the call. */
typedef int (*spry_reduce_test)(void* user, spry_words module);

/* Shrinks `input` while `test` finds it interesting. `test` is given the input first. */
SPRY_API spry_status spry_reduce(spry_context* context, const char* flags, spry_words input,
                                 spry_reduce_test test, void* user, spry_words* output);

typedef struct spry_stage {
  spry_words words;
  const char* entry_point; /* may be null if the module has only one */
} spry_stage;

/* Optimizes the stages of one graphics pipeline together, and fills in `count` outputs, in the same
 * order. They last until this function succeeds again on the context. It does not validate, and is
 * safe on any words. */
SPRY_API spry_status spry_optimize_pipeline(spry_context* context, const char* flags,
                                            const spry_stage* stages, size_t count,
                                            spry_words* outputs);

typedef struct spry_link_input {
  spry_words words;
  const char* name; /* for messages; may be null */
} spry_link_input;

/* Does not validate, and is safe on any words. */
SPRY_API spry_status spry_link(spry_context* context, const char* flags,
                               const spry_link_input* inputs, size_t count, spry_words* output);

/* A module that is ready to be specialized. It never changes, so threads may share it. */
typedef struct spry_prepared spry_prepared;

/* Only spry makes these, so later releases may add fields at the end. */
typedef struct spry_spec_constant {
  uint32_t id;           /* its SpecId */
  const char* name;      /* empty if it has none */
  const char* type;      /* "bool", "u32", "i8", "f16" and so on */
  size_t size;           /* of a value for it, in bytes: 4 for a bool, as in VkBool32 */
  uint64_t default_bits; /* zero-extended */
} spry_spec_constant;

/* Laid out as VkSpecializationMapEntry. */
typedef struct spry_spec_entry {
  uint32_t id;
  uint32_t offset;
  size_t size;
} spry_spec_entry;

/* Laid out as VkSpecializationInfo, so a pointer to one of those may be cast to it. */
typedef struct spry_spec_info {
  uint32_t entry_count;
  const spry_spec_entry* entries;
  size_t data_size;
  const void* data;
} spry_spec_info;

/* As a `set`, stands for the push constants. */
#define SPRY_PUSH_CONSTANTS 0xffffffffu

/* A promise that part of a uniform buffer, or of the push constants, holds these bytes. */
typedef struct spry_known_bytes {
  uint32_t set;
  uint32_t binding;
  uint32_t offset;
  size_t size;
  const void* data;
} spry_known_bytes;

/* Does not validate, and is safe on any words. The result needs neither them nor the context. */
SPRY_API spry_status spry_prepare(spry_context* context, spry_words input, spry_prepared** output);
/* Takes null too. */
SPRY_API void spry_prepared_destroy(spry_prepared* prepared);
/* In the order of their ids, and null after the last. Each lasts as long as `prepared`. */
SPRY_API const spry_spec_constant* spry_prepared_constant(const spry_prepared* prepared,
                                                          size_t index);
/* Ids that the module lacks are ignored. `values` may be null, for the defaults. */
SPRY_API spry_status spry_specialize(spry_context* context, const char* flags,
                                     const spry_prepared* prepared, const spry_spec_info* values,
                                     spry_words* output);
/* The same, and loads of the `known` bytes become constants. Places that the module lacks are
 * ignored. */
SPRY_API spry_status spry_specialize_known(spry_context* context, const char* flags,
                                           const spry_prepared* prepared,
                                           const spry_spec_info* values,
                                           const spry_known_bytes* known, size_t known_count,
                                           spry_words* output);

/* What a host must provide for a module. It never changes, so threads may share it. */
typedef struct spry_reflection spry_reflection;

/* Only spry makes the next three, so later releases may add fields at the end. A size that
 * specialization constants leave without a value is zero. */
typedef struct spry_binding {
  uint32_t set;
  uint32_t binding;
  const char* name;
  uint32_t descriptor_type; /* a VkDescriptorType */
  uint32_t count;           /* zero if the host chooses it */
  uint32_t stages;          /* the VkShaderStageFlags of the entry points that use it */
  uint32_t format;          /* a storage image's VkFormat, or zero */
  uint64_t size;            /* of a buffer in bytes, without its runtime array */
  int read;
  int written;
} spry_binding;

/* An input or an output that is not built in. */
typedef struct spry_interface_variable {
  const char* name;
  uint32_t location;
  uint32_t component;
  uint32_t locations; /* how many it takes */
  uint32_t format;    /* the VkFormat of one element or column, or zero */
} spry_interface_variable;

typedef struct spry_entry_point {
  const char* name;
  uint32_t stage; /* a VkShaderStageFlagBits */
  uint32_t local_size[3];
  uint64_t workgroup_bytes;
  uint32_t push_constant_offset;
  uint32_t push_constant_size; /* zero if it uses none */
  const uint32_t* bindings;    /* those that it uses, as indices for spry_reflection_binding */
  size_t binding_count;
} spry_entry_point;

/* Does not validate, and is safe on any words. The result needs neither them nor the context.
 * `values` may be null, for the defaults. */
SPRY_API spry_status spry_reflect(spry_context* context, const char* flags, spry_words input,
                                  const spry_spec_info* values, spry_reflection** output);
/* Takes null too. */
SPRY_API void spry_reflection_destroy(spry_reflection* reflection);
/* These give null after the last. Each result lasts as long as `reflection`. */
SPRY_API const spry_binding* spry_reflection_binding(const spry_reflection* reflection,
                                                     size_t index);
SPRY_API const spry_entry_point* spry_reflection_entry_point(const spry_reflection* reflection,
                                                             size_t index);
SPRY_API const spry_interface_variable* spry_reflection_input(const spry_reflection* reflection,
                                                              size_t entry_point, size_t index);
SPRY_API const spry_interface_variable* spry_reflection_output(const spry_reflection* reflection,
                                                               size_t entry_point, size_t index);
/* All that it holds, as `spry reflect --json` prints it. */
SPRY_API spry_status spry_reflection_json(spry_context* context, const spry_reflection* reflection,
                                          spry_text* output);

#ifdef __cplusplus
}
#endif

#endif
