"""A Streamlit app with one of each widget. It writes their values to state.json at every run."""

import datetime
import json
import pathlib

import pandas
import streamlit as st

st.title("Harbour report")
state = {
    "name": st.text_input("Skipper", "Guest"),
    "crew": st.number_input("Crew", 1, 20, 2),
    "port": st.selectbox("Port", ["Bergen", "Kobe", "Lagos", "Lima"]),
    "colours": st.multiselect("Colours", ["Red", "Green", "Blue"]),
    "day": str(st.date_input("Sailing day", datetime.date(2027, 1, 15))),
    "load": st.slider("Load", 0, 100, 20),
    "fuel": st.radio("Fuel", ["Diesel", "Sail"]),
    "insured": st.checkbox("Insured"),
}
pathlib.Path("state.json").write_text(json.dumps(state))
st.write(f"{state['name']} sails to {state['port']}")
st.dataframe(pandas.DataFrame({"Part": [f"Shackle {n}" for n in range(1, 201)], "Stock": range(101, 301)}), hide_index=True)
