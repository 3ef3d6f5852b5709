"""Run -> plain-language cards, sources of numbers and comparisons. Pure, and free of Gradio."""
