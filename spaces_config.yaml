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
  - Qwen/Qwen2.5-3B-Instruct
  - HuggingFaceTB/SmolLM2-1.7B-Instruct
preload_from_hub:
  - Qwen/Qwen2.5-3B-Instruct
  - HuggingFaceTB/SmolLM2-1.7B-Instruct config.json,generation_config.json,merges.txt,model.safetensors,special_tokens_map.json,tokenizer.json,tokenizer_config.json,vocab.json
