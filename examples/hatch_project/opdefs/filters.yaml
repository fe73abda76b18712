ops:
  - name: MovingAverage
    summary: Averages each run of `window` samples.
    inputs:
      - {name: samples, type: float64}
    outputs:
      - {name: averages, type: float64}
    attrs:
      - {name: window, type: int, minimum: 1, default: 2}
