package io.spillway.server.cli;

import io.spillway.admin.ClusterAdmin;
import io.spillway.admin.ClusterInfo;
import io.spillway.admin.NodeInfo;
import io.spillway.config.Printable;
import io.spillway.server.demo.ClusterDemo;
import java.io.PrintWriter;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** The commands for a cluster. Those here talk to any of its running nodes. */
@Command(
    name = "cluster",
    description = "Sets up a cluster, shows its nodes, and changes them.",
    subcommands = {NodeCommands.Init.class, NodeCommands.Recover.class})
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class ClusterCommand {
  @Spec private CommandSpec spec;

  @Command(
      name = "status",
      description = "Shows each node's role and lag. Exits with 3 unless all lead or follow.")
  int status(@Mixin AdminOptions options) {
    ClusterInfo cluster = options.queryServer(admin -> admin.status(), ClusterCommand::print);
    if (cluster.leader().isEmpty()) {
      return options.reportIncomplete("The cluster has no leader, and serves no clients.");
    }
    return cluster.members().stream().allMatch(NodeInfo::works)
        ? ExitCode.OK
        : options.reportIncomplete("Not every node keeps a copy at the moment.");
  }

  @Command(name = "transfer", description = "Hands leadership to another node.")
  void transfer(
      @Mixin AdminOptions options,
      @Parameters(
              arity = "0..1",
              paramLabel = "NODE",
              description = "Default: the follower that is furthest along.")
          @Nullable String node) {
    change(
        options,
        admin -> admin.transfer(node == null ? "" : node),
        "Leadership has been handed over");
  }

  @Command(
      name = "add",
      description = "Adds a node that has been initialised and started, once it has caught up.")
  void add(
      @Mixin AdminOptions options,
      @Parameters(paramLabel = "NAME=HOST:PORT", description = "As in cluster.members.")
          String member) {
    change(
        options, admin -> admin.add(member), "Added. Now add it to cluster.members on every node");
  }

  @Command(name = "remove", description = "Takes a node out of the cluster for good.")
  void remove(
      @Mixin AdminOptions options,
      @Parameters(paramLabel = "NODE", description = "Its name.") String node) {
    change(
        options,
        admin -> admin.remove(node),
        "Removed. Now take it out of cluster.members on every node");
  }

  @Command(
      name = "demo",
      description =
          "Starts three nodes on loopback, kills the leader under load, and checks every message.")
  void demo(
      @Option(
              names = "--count",
              paramLabel = "N",
              defaultValue = "10000",
              description = "How many messages to send before the kill, and after it.")
          long count)
      throws Exception {
    PrintWriter out = spec.commandLine().getOut();
    try (var demo = new ClusterDemo(Main.class, out, cluster -> print(cluster, out))) {
      Runtime.getRuntime().addShutdownHook(new Thread(demo::close, "spillway-stop"));
      demo.run(Main.countOrAll(count));
    }
  }

  private static void change(AdminOptions options, Consumer<ClusterAdmin> change, String done) {
    options.queryServer(
        cluster -> {
          change.accept(cluster);
          return Map.of();
        },
        (nothing, out) -> out.println(done));
  }

  private static void print(ClusterInfo cluster, PrintWriter out) {
    var table = new Table("NODE", "ROLE", "ADDRESS", "CLIENTS", "TERM", "APPLIED", "LAG");
    for (NodeInfo node : cluster.members()) {
      boolean answered = node.role() != NodeInfo.Role.UNREACHABLE;
      table.row(
          node.name(),
          node.role().name().toLowerCase(Locale.ROOT),
          node.address(),
          node.clientUrl(),
          figure(answered ? node.term() : -1),
          figure(answered ? node.appliedIndex() : -1),
          figure(node.lag()));
    }
    table.print(out);
    for (NodeInfo node : cluster.members()) {
      if (!node.detail().isEmpty()) {
        out.println(Printable.escape(node.name() + ": " + node.detail()));
      }
    }
  }

  private static Object figure(long value) {
    return value < 0 ? new Table.Cell("-", true) : value;
  }
}
