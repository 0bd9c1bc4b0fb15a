# A month of rides from an invented bike-hire scheme, as its docking stations logged them.
version: 1
name: Bike hire

parameters:
  # Shorter rides are bikes put straight back. Try: riata run . --param shortest_ride=10
  shortest_ride: 2

datasets:
  rides: data/rides.csv
  stations: data/stations.csv

recipes:
  clean rides:
    input: rides
  by district:
    input: clean rides

outputs:
  - recipe: clean rides
    files: [out/rides.parquet]
  - recipe: by district
    files: [out/by-district.csv]
