// The module that wasm-bindgen writes for the crate in `../wasm`. With this, the types are checked without a build.

export default function init(options: { module_or_path: WebAssembly.Module }): Promise<unknown>;
export function initSync(options: { module: WebAssembly.Module }): unknown;

export class Editor {
  exchange(request: Uint8Array): Uint8Array<ArrayBuffer>;
  takeJob(): Uint8Array<ArrayBuffer> | undefined;
  report(report: Uint8Array): void;
  wantsJob(): boolean;
  engineLost(): void;
}

export class Engine {
  run(job: Uint8Array, report: (report: Uint8Array) => void): void;
}
