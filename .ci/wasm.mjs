// usage: node .ci/wasm.mjs MODULE [ARGUMENT...]
//
// Cargo's runner for tests that were built as WebAssembly. It gives them no files.
import { readFileSync } from "node:fs";
import { WASI } from "node:wasi";

const args = process.argv.slice(2);
const module = new WebAssembly.Module(readFileSync(args[0]));
const wanted = WebAssembly.Module.imports(module);

if (wanted.some((it) => it.module.startsWith("wasi"))) {
  const wasi = new WASI({ version: "preview1", args, returnOnExit: true });
  process.exitCode = wasi.start(new WebAssembly.Instance(module, wasi.getImportObject()));
} else {
  // All that tests/without_system.rs is given.
  const host = {
    milliseconds: () => performance.timeOrigin + performance.now(),
    /**
     * @param {number} start
     * @param {number} length
     */
    print(start, length) {
      const bytes = new Uint8Array(exports.memory.buffer, start >>> 0, length);
      console.log(new TextDecoder().decode(bytes));
    },
  };
  // The zip crate links wasm-bindgen, which wants imports of its own. No test may call one.
  const imports = { host };
  for (const { module: from, name } of wanted.filter((it) => it.module.startsWith("__wbindgen"))) {
    imports[from] ??= {};
    imports[from][name] = () => {
      throw new Error(`${name} was called`);
    };
  }
  const { exports } = new WebAssembly.Instance(module, imports);
  process.exitCode = exports.main();
}
