// The classes of libspirv.hpp, over the C functions.
#include <utility>

#include "handles.hpp"

namespace spvtools {

Context::Context(spv_target_env env) : handle_(spvContextCreate(env)) {}
Context::Context(Context&& other) : handle_(std::exchange(other.handle_, nullptr)) {}
Context::~Context() { spvContextDestroy(handle_); }

Context& Context::operator=(Context&& other) {
  spvContextDestroy(std::exchange(handle_, std::exchange(other.handle_, nullptr)));
  return *this;
}

void Context::SetMessageConsumer(MessageConsumer consumer) {
  if (handle_) handle_->consumer = std::move(consumer);
}

spv_context& Context::CContext() { return handle_; }
const spv_context& Context::CContext() const { return handle_; }

struct SpirvTools::Impl : Context {
  using Context::Context;
};

SpirvTools::SpirvTools(spv_target_env env) : impl_(std::make_unique<Impl>(env)) {}
SpirvTools::~SpirvTools() = default;

bool SpirvTools::IsValid() const { return impl_->CContext() != nullptr; }

void SpirvTools::SetMessageConsumer(MessageConsumer consumer) {
  impl_->SetMessageConsumer(std::move(consumer));
}

bool SpirvTools::Assemble(const std::string& text, std::vector<uint32_t>* words,
                          uint32_t options) const {
  return Assemble(text.data(), text.size(), words, options);
}

bool SpirvTools::Assemble(const char* text, size_t length, std::vector<uint32_t>* words,
                          uint32_t options) const {
  spv_binary made = nullptr;
  const spv_result_t status =
      spvTextToBinaryWithOptions(impl_->CContext(), text, length, options, &made, nullptr);
  if (made) words->assign(made->code, made->code + made->wordCount);
  spvBinaryDestroy(made);
  return status == SPV_SUCCESS;
}

bool SpirvTools::Disassemble(const std::vector<uint32_t>& words, std::string* text,
                             uint32_t options) const {
  return Disassemble(words.data(), words.size(), text, options);
}

bool SpirvTools::Disassemble(const uint32_t* words, size_t size, std::string* text,
                             uint32_t options) const {
  spv_text made = nullptr;
  const spv_result_t status =
      spvBinaryToText(impl_->CContext(), words, size, options, &made, nullptr);
  if (made) text->assign(made->str, made->length);
  spvTextDestroy(made);
  return status == SPV_SUCCESS;
}

bool SpirvTools::Parse(const std::vector<uint32_t>& words, const HeaderParser& on_header,
                       const InstructionParser& on_instruction, spv_diagnostic* diagnostic) {
  struct Parsers {
    const HeaderParser& header;
    const InstructionParser& instruction;
  } parsers = {on_header, on_instruction};
  const spv_parsed_header_fn_t header = [](void* data, spv_endianness_t order, uint32_t magic,
                                           uint32_t version, uint32_t generator, uint32_t bound,
                                           uint32_t schema) {
    return static_cast<Parsers*>(data)->header(order, {magic, version, generator, bound, schema});
  };
  const spv_parsed_instruction_fn_t instruction = [](void* data,
                                                     const spv_parsed_instruction_t* inst) {
    return static_cast<Parsers*>(data)->instruction(*inst);
  };
  return spvBinaryParse(impl_->CContext(), &parsers, words.data(), words.size(),
                        on_header ? header : nullptr, on_instruction ? instruction : nullptr,
                        diagnostic) == SPV_SUCCESS;
}

bool SpirvTools::Validate(const std::vector<uint32_t>& words) const {
  return Validate(words.data(), words.size());
}

bool SpirvTools::Validate(const uint32_t* words, size_t size) const {
  return Validate(words, size, nullptr);
}

bool SpirvTools::Validate(const uint32_t* words, size_t size, spv_validator_options options) const {
  spv_const_binary_t binary = {words, size};
  return spvValidateWithOptions(impl_->CContext(), options, &binary, nullptr) == SPV_SUCCESS;
}

}  // namespace spvtools
