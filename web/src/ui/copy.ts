import { showToast } from "./toasts";

/** @param words `label` is for the box that offers the text where it cannot be copied, and `done` for the toast. */
export async function copy(text: string, words: { label: string; done: string }): Promise<void> {
  try {
    await navigator.clipboard.writeText(text);
    showToast(words.done);
  } catch {
    // A page without TLS has no clipboard, and the browsers inside chat apps often refuse it.
    prompt(words.label, text);
  }
}
