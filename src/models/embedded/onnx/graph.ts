import { PbfWriter } from 'pbf';
import { compile } from 'pbf/compile';
import schema from 'protocol-buffers-schema';

/** The few messages of the ONNX format that the graph uses, by their field numbers. Only a `oneof` has its zero written. */
const SCHEMA = `syntax = "proto2";
message Model { optional int64 irVersion = 1; optional Graph graph = 7; repeated Opset opsets = 8; }
message Opset { optional string domain = 1; optional int64 version = 2; }
message Graph {
  repeated Node nodes = 1; optional string name = 2; repeated Tensor tensors = 5;
  repeated Port inputs = 11; repeated Port outputs = 12;
}
message Node {
  repeated string inputs = 1; repeated string outputs = 2; optional string op = 4;
  repeated Attribute attributes = 5; optional string domain = 7;
}
message Attribute {
  optional string name = 1; oneof value { float f = 2; int64 i = 3; } repeated int64 ints = 8; optional int32 type = 20;
}
message Tensor {
  repeated int64 dims = 1; optional int32 type = 2; optional string name = 8; optional bytes raw = 9;
  repeated Entry external = 13; optional int32 location = 14;
}
message Entry { optional string key = 1; optional string value = 2; }
message Port { optional string name = 1; optional Type type = 2; }
message Type { optional TensorType tensor = 1; }
message TensorType { optional int32 element = 1; optional Shape shape = 2; }
message Shape { repeated Dimension dims = 1; }
message Dimension { optional string name = 2; }`;

const ELEMENT = { float32: 1, uint8: 2, int64: 7 } as const;
const ATTRIBUTE = { float: 1, int: 2, ints: 7 } as const;
const EXTERNAL = 1;

type Attribute = number | readonly number[] | { readonly float: number };

/** Where a tensor's bytes lie in a file beside the graph. */
export interface ExternalData {
  readonly location: string;
  readonly offset: number;
  readonly length: number;
}

/** A graph being written. Each function gives the name of the value that it adds. */
export interface OnnxGraph {
  /** An operator outside the standard set is written `domain:Name`. */
  op(name: string, inputs: readonly string[], attributes?: Readonly<Record<string, Attribute>>): string;
  integers(values: number | readonly number[]): string;
  floats(values: Float32Array, dims: readonly number[]): string;
  external(type: 'float32' | 'uint8', dims: readonly number[], data: ExternalData): string;
  /** The model's bytes. Its input is a list of integers and its outputs are lists of floats. */
  encode(input: string, outputs: Readonly<Record<string, string>>): Uint8Array;
}

export function onnxGraph(): OnnxGraph {
  const nodes: object[] = [];
  const tensors: object[] = [];
  const addTensor = (type: number, dims: readonly number[], data: object): string => {
    const name = `tensor${tensors.length}`;
    tensors.push({ name, type, dims, ...data });
    return name;
  };
  return {
    op(name, inputs, attributes = {}) {
      const [op, domain] = name.split(':').reverse();
      const output = `${op}${nodes.length}`;
      nodes.push({ op, domain, inputs, outputs: [output], attributes: Object.entries(attributes).map(attribute) });
      return output;
    },
    integers(values) {
      const raw = new Uint8Array(BigInt64Array.from([values].flat(), BigInt).buffer);
      return addTensor(ELEMENT.int64, typeof values === 'number' ? [] : [values.length], { raw });
    },
    floats: (values, dims) => addTensor(ELEMENT.float32, dims, { raw: new Uint8Array(values.slice().buffer) }),
    external(type, dims, data) {
      const external = Object.entries(data).map(([key, value]) => ({ key, value: String(value) }));
      return addTensor(ELEMENT[type], dims, { external, location: EXTERNAL });
    },
    encode(input, outputs) {
      const renames = Object.entries(outputs).map(([to, from]) => ({ op: 'Identity', inputs: [from], outputs: [to] }));
      const graph = {
        name: 'veridict',
        nodes: [...nodes, ...renames],
        tensors,
        inputs: [listPort(input, ELEMENT.int64)],
        outputs: Object.keys(outputs).map((name) => listPort(name, ELEMENT.float32)),
      };
      const opsets = [
        { domain: '', version: 23 },
        { domain: 'com.microsoft', version: 1 },
      ];
      const writer = new PbfWriter();
      compile(schema.parse(SCHEMA)).writeModel({ irVersion: 11, opsets, graph }, writer);
      return writer.finish();
    },
  };
}

function attribute([name, value]: [string, Attribute]): object {
  if (typeof value === 'number') return { name, type: ATTRIBUTE.int, i: value };
  if ('float' in value) return { name, type: ATTRIBUTE.float, f: value.float };
  return { name, type: ATTRIBUTE.ints, ints: value };
}

function listPort(name: string, element: number): object {
  return { name, type: { tensor: { element, shape: { dims: [{ name: `${name}_length` }] } } } };
}
