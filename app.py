"""What a Hugging Face Space runs. Settings come from REACT_UI_ variables."""

from react_ui.config import Config
from react_ui.ui import serve

if __name__ == "__main__":
    serve(Config.from_environment())
