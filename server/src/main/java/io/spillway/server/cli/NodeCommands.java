package io.spillway.server.cli;

import io.spillway.config.BrokerSettings;
import io.spillway.config.ClusterSettings;
import io.spillway.platform.Platform;
import io.spillway.replication.ClusterNode;
import io.spillway.server.log.ServerLog;
import io.spillway.tools.StoreTools;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The cluster's commands that work on the directory of one node, while that node is stopped. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class NodeCommands {
  private NodeCommands() {}

  /** It takes the settings that {@code start} would, so that both mean the same directory. */
  abstract static class NodeCommand implements Callable<Integer> {
    @Spec CommandSpec spec;
    @Mixin SettingsOptions options;

    /** Does the work, and returns what to say about it. */
    abstract String run(BrokerSettings broker, ClusterSettings cluster);

    @Override
    public Integer call() throws IOException {
      GatheredSettings gathered = options.sources().read();
      BrokerSettings broker;
      ClusterSettings cluster;
      try {
        broker = gathered.settings().broker(StartCommand.BROKER_NAME);
        cluster = ClusterSettings.of(gathered.settings());
      } catch (IllegalArgumentException e) {
        throw gathered.traced(e);
      }
      if (cluster == null) {
        throw new IllegalArgumentException(
            "These are not the settings of a node. Give a file with cluster.members and cluster.node.");
      }
      // A container runs this before each start, so its line is part of the same log.
      ServerLog.apply(gathered.settings());
      ProcessLog.announce(run(broker, cluster), spec.commandLine().getOut());
      return ExitCode.OK;
    }
  }

  @Command(
      name = "init",
      description =
          "Prepares one node's data directory. A single broker's store in it becomes the cluster's.",
      abbreviateSynopsis = true,
      sortOptions = false,
      modelTransformer = SettingsOptions.Flags.class)
  static final class Init extends NodeCommand {
    @Option(names = "--if-new", description = "Does nothing if it has been prepared already.")
    boolean ifNew;

    @Override
    String run(BrokerSettings broker, ClusterSettings cluster) {
      String node = "Node " + cluster.self().name();
      if (ifNew && StoreTools.isOfClusterNode(broker.dataDir())) {
        return node + " has been initialised before";
      }
      return ClusterNode.init(Platform.system(), broker, cluster)
          ? node + " is initialised. Its store becomes the cluster's"
          : node + " is initialised";
    }
  }

  @Command(
      name = "recover",
      description =
          "After a majority has been lost for good, makes one node's copy a new cluster's store.",
      abbreviateSynopsis = true,
      sortOptions = false,
      modelTransformer = SettingsOptions.Flags.class)
  static final class Recover extends NodeCommand {
    @Option(
        names = "--accept-loss",
        description = "Confirms that whatever only the lost nodes had is given up.")
    boolean acceptsLoss;

    @Override
    String run(BrokerSettings broker, ClusterSettings cluster) {
      if (!acceptsLoss) {
        throw new IllegalArgumentException(
            "This copy may lack the last messages that were confirmed, and may hold some that were consumed."
                + " If any lost node can come back with its disk, start it instead: that loses nothing."
                + " To go on, add --accept-loss.");
      }
      ClusterNode.recover(Platform.system(), broker, cluster);
      return "Node %s holds the store of a new cluster. Give each other node an empty directory, run 'cluster init' there, and start them all"
          .formatted(cluster.self().name());
    }
  }
}
