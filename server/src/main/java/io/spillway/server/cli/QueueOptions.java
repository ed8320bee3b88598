package io.spillway.server.cli;

import io.spillway.admin.QueueRef;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Says which queue or subscription an admin command is about. */
final class QueueOptions {
  @Parameters(index = "0", arity = "0..1", paramLabel = "QUEUE", description = "The queue's name.")
  private String name = "";

  @Option(
      names = "--id",
      paramLabel = "ID",
      description = "In place of a name: the id that 'queues' shows, as a subscription needs.")
  private long id;

  QueueRef ref() {
    return new QueueRef(name, id);
  }
}
