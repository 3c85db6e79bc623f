"""Each verb's result as tasks, for `--format receipt`: `function(context, result) -> tasks`."""
