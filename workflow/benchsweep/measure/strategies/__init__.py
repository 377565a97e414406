"""What to launch next. Each strategy is a module with a generator `steps(task, seen)`."""
