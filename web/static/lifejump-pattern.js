/**
 * `<lifejump-pattern>`, which plays a pattern on any page. See docs/editor.md.
 *
 * It shows the editor in a frame, which keeps styles, keys and security policies apart. This file works as a
 * classic script too, because another site can load only that from a plain file server.
 */

{
  const script = /** @type {HTMLScriptElement} */ (document.querySelector('script[src*="lifejump-pattern.js"]'));
  const page = new URL("index.html?embedded", script.src);

  const style = new CSSStyleSheet();
  style.replaceSync(`
    :host { display: block; height: 360px; border: 1px solid #8885; border-radius: 10px; overflow: hidden; }
    :host([hidden]) { display: none; }
    p { margin: 1em; }
    iframe { display: block; width: 100%; height: 100%; border: 0; }
  `);

  class PatternElement extends HTMLElement {
    #frame = document.createElement("iframe");
    #root = this.attachShadow({ mode: "open" });

    connectedCallback() {
      const address = new URL(page);
      const theme = this.getAttribute("theme");
      if (theme) address.searchParams.set("theme", theme);
      this.#frame.loading = "lazy";
      this.#frame.title = this.title || "A cellular automaton";
      this.#frame.src = address.href;
      this.#root.adoptedStyleSheets = [style];
      this.#root.replaceChildren(this.#frame);
      addEventListener("message", this);
    }

    disconnectedCallback() {
      removeEventListener("message", this);
    }

    /** @param {MessageEvent} event The frame posts one message, when it is ready. */
    async handleEvent({ source }) {
      const frame = this.#frame.contentWindow;
      if (!frame || source !== frame) return;
      try {
        /** @type {import("../page/embedded.js").Embedding} */
        const embedding = {
          pattern: await this.#pattern(),
          rule: this.getAttribute("rule"),
          generation: this.getAttribute("generation"),
          autostart: this.hasAttribute("autostart"),
        };
        frame.postMessage(embedding, page.origin);
      } catch (cause) {
        const message = document.createElement("p");
        message.textContent = `${this.getAttribute("src")} cannot be loaded. ${cause}`;
        this.#root.replaceChildren(message);
      }
    }

    async #pattern() {
      const src = this.getAttribute("src");
      if (!src) {
        // A forum writes the lines of a post with <br>.
        const copy = document.createElement("div");
        copy.append(...[...this.childNodes].map((child) => child.cloneNode(true)));
        for (const lineBreak of copy.querySelectorAll("br")) lineBreak.replaceWith("\n");
        return copy.textContent;
      }
      const response = await fetch(src);
      if (!response.ok) throw new Error(`status ${response.status}`);
      return new Uint8Array(await response.arrayBuffer());
    }
  }

  if (!customElements.get("lifejump-pattern")) customElements.define("lifejump-pattern", PatternElement);
}
