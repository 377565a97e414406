def make(method):
    return {"squares": lambda: [n * n + (method == "wrong") for n in range(100)]}
