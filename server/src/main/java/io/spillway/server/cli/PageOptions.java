package io.spillway.server.cli;

import picocli.CommandLine.Option;

/** Says which page of messages or jobs an admin command shows. */
final class PageOptions {
  @Option(names = "--selector", paramLabel = "SELECTOR", description = "Only those that match.")
  String selector = "";

  @Option(names = "--from", paramLabel = "POSITION", description = "Where the page starts.")
  String from = "";

  @Option(names = "--limit", paramLabel = "N", description = "Default: 20.")
  int limit = 20;
}
