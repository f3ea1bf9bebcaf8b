name: morning-check
version: "0.1.0"
description: Tells the model what day it is, and logs each tool call
provides_tools:
  - morning_date
  - morning_weather
