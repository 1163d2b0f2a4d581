// The JSON of `spry reflect --json`, which docs/reflect.md describes.

/** Null if the specialization constants leave it without a value. */
type Size = number | null;

/** A size, and whether and which a specialization constant can change it. */
type Sized<Key extends string> = Record<Key, Size> &
  Partial<Record<`${Key}_specializable`, true> & Record<`${Key}_spec_id`, number>>;

interface Typed {
  type: string;
  /** In `Reflection.types`. */
  type_index: number;
}

interface Access {
  set: number;
  binding: number;
  read: boolean;
  written: boolean;
}

export interface InterfaceVariable extends Typed, Partial<Sized<"locations">> {
  name: string;
  built_in?: string;
  location?: number;
  component?: number;
  index?: number;
  format?: string;
  arrayed?: true;
  patch?: true;
  block_index?: number;
}

export interface EntryPoint extends Sized<"workgroup_bytes"> {
  name: string;
  stage: string;
  execution_model: string;
  local_size?: [Size, Size, Size];
  local_size_specializable?: true;
  local_size_spec_ids?: (number | null)[];
  modes: { name: string; operands: number[] }[];
  /** `index` is in `Reflection.bindings`. */
  bindings: (Access & { index: number })[];
  push_constants?: { offset: number; size: number };
  inputs: InterfaceVariable[];
  outputs: InterfaceVariable[];
}

export interface Binding extends Access, Sized<"count">, Partial<Sized<"size">> {
  name: string;
  /** The VkDescriptorType in lower case, such as "uniform_buffer". */
  type: string;
  used: boolean;
  stages: string[];
  runtime_sized?: true;
  unassigned?: true;
  type_index?: number;
  image?: {
    dim: string;
    arrayed: boolean;
    multisampled: boolean;
    depth: boolean;
    texel_type: string;
    format?: string;
    input_attachment?: number;
  };
}

export interface Block extends Typed, Sized<"size"> {
  name: string;
  offset: number;
  stages: string[];
}

export interface SpecializationConstant {
  id: number;
  name: string;
  type: string;
  size: number;
  /** As the option `set` takes it. */
  default: string;
}

export interface Member extends Typed, Sized<"size"> {
  name: string;
  offset: number;
  array_stride?: number;
  matrix_stride?: number;
  row_major?: true;
}

export interface Type extends Sized<"size">, Partial<Sized<"length">> {
  kind:
    "scalar" | "vector" | "matrix" | "array" | "runtime_array" | "struct" | "pointer" | "opaque";
  name: string;
  element?: number;
  stride?: number;
  members?: Member[];
}

export interface Requirement {
  reason: string;
  any_of: {
    provided_by: string[];
    structure?: string;
    feature?: string;
    property?: string;
    value?: string;
  }[];
}

/** What a host must provide for a module. */
export interface Reflection {
  version: 1;
  spirv: string;
  entry_points: EntryPoint[];
  bindings: Binding[];
  push_constants: Block[];
  shader_records: Block[];
  specialization_constants: SpecializationConstant[];
  types: Type[];
  requirements: Requirement[];
}
