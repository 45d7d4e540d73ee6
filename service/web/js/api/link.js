// Whether the line to the server is in trouble. Each request and stream speaks for itself, so one
// that gets through does not hide another that hangs.

const SLOW_MS = 3000;

/** @typedef {"slow" | "lost"} Trouble */

/** @type {Map<object, Trouble>} */
const troubles = new Map();

export const link = { onchange: (/** @type {Trouble | undefined} */ _worst) => {} };

function tell() {
  const all = [...troubles.values()];
  link.onchange(all.includes("lost") ? "lost" : all[0]);
}

/** For one request or stream. It must end with `fine`. */
export function watchLine() {
  let timer = 0;
  /** @param {Trouble} trouble */
  function report(trouble) {
    clearTimeout(timer);
    troubles.set(line, trouble);
    tell();
  }
  const line = {
    /** An answer is due. */
    waiting() {
      clearTimeout(timer);
      if (!troubles.has(line)) timer = setTimeout(() => report("slow"), SLOW_MS);
    },
    lost: () => report("lost"),
    fine() {
      clearTimeout(timer);
      if (troubles.delete(line)) tell();
    },
  };
  return line;
}
