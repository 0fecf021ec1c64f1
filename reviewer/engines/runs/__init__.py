"""What all engines share: the `Engine` protocol, the `Job` that one is given, and the ways of carrying that out.

A request to a model goes down this list, and its reply comes back up:
1. `engines.start.run_engine` makes the engine and its `Job`.
2. `model.ModelEngine.carry_out` has the engine turn the job into `Task`s, and gives each an `Asker`.
3. A task puts `Question`s to the asker: `llm.runner.Runner` if the run is live, else `llm.askers.StoredReplies`.
4. The asker returns the ledger's stored reply if there is one. If not, the runner reserves the cost in the ledger,
   sends the request with `llm.client` and records the reply; in a batch, the request is written to a file instead.
5. The task turns its answers into verdicts or traces, which `Job.save` stores.
"""
