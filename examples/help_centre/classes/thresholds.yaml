Xenova/all-MiniLM-L6-v2:
  answers: 0.62
  duplicate: 0.92
  near_pair: 0.85
