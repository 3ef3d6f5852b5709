// What the scripts expect of the page around them. Only `./run lint` reads this file.

type Checkbox = "#pause" | "#raw" | "#keep-open" | "#tools input" | `#tools ${string}:checked` | `#tools input,${string}`;

// The kind of element that a selector finds.
type Found<Selector> = Selector extends Checkbox | "#files" | "#run-file"
  ? HTMLInputElement
  : Selector extends "#picker"
    ? HTMLSelectElement
    : Selector extends "#question textarea"
      ? HTMLTextAreaElement
      : HTMLElement;

interface HTMLElement {
  chosen?: boolean; // the visitor opened or closed this card
}

interface Window {
  gradio_config: { root: string; api_prefix: string };
  reactUi: Record<string, Function>; // for the listeners in page.py
}
