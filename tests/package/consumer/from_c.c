/* Optimizes the assembly on standard input and prints the result. */
#include <spry/spry.h>
#include <stdio.h>

int main(void) {
  static char source[1 << 20];
  spry_text text = {source, 0};
  spry_words module;
  spry_context* context = spry_context_create();
  int failed;

  text.size = fread(source, 1, sizeof source, stdin);
  failed = spry_assemble(context, NULL, text, &module) ||
           spry_optimize(context, "-Os", module, &module) ||
           spry_validate(context, "--target-env vulkan1.2", module) ||
           spry_disassemble(context, NULL, module, &text);
  if (failed) {
    fprintf(stderr, "%s\n", spry_context_error(context));
  } else {
    fputs(text.data, stdout);
  }
  spry_context_destroy(context);
  return failed;
}
