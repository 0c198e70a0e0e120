"""A Gradio app with one of each widget, on the port given. Its button writes their values to state.json."""

import json
import pathlib
import sys

import gradio as gr


def save(*values: object) -> str:
    """Keeps the widgets' values, and gives the words that say so."""
    state = dict(zip(widgets, values, strict=True))
    pathlib.Path("state.json").write_text(json.dumps(state))
    return f"{state['name']} sails to {state['port']}"


with gr.Blocks(title="Harbour report", analytics_enabled=False) as app:
    widgets = {
        "name": gr.Textbox("Guest", label="Skipper"),
        "crew": gr.Number(2, label="Crew", precision=0),
        "port": gr.Dropdown(["Bergen", "Kobe", "Lagos", "Lima"], label="Port"),
        "colours": gr.Dropdown(["Red", "Green", "Blue"], label="Colours", multiselect=True),
        "day": gr.DateTime("2027-01-15", label="Sailing day", include_time=False, type="string"),
        "load": gr.Slider(0, 100, 20, step=1, label="Load"),
        "fuel": gr.Radio(["Diesel", "Sail"], value="Diesel", label="Fuel"),
        "insured": gr.Checkbox(label="Insured"),
    }
    gr.Button("Save").click(save, list(widgets.values()), gr.Markdown())
    gr.Dataframe([[f"Shackle {n}", 100 + n] for n in range(1, 201)], headers=["Part", "Stock"])

app.launch(server_name="127.0.0.1", server_port=int(sys.argv[1]), theme=gr.themes.Base(font=["sans-serif"], font_mono=["monospace"]))
