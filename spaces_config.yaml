title: ReAct UI
emoji: 🧭
colorFrom: indigo
colorTo: green
sdk: gradio
sdk_version: 6.34.0
python_version: "3.12"
app_file: app.py
short_description: Watch an AI think, use tools and work out an answer
suggested_hardware: l4x1
fullWidth: true
models:
  - HuggingFaceTB/SmolLM3-3B
preload_from_hub:
  - HuggingFaceTB/SmolLM3-3B
