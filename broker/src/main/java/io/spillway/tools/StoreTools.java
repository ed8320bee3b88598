package io.spillway.tools;

import io.spillway.broker.EmbeddedConnector;
import io.spillway.broker.destination.Definition;
import io.spillway.platform.Disk;
import io.spillway.platform.DiskFile;
import io.spillway.platform.Platform;
import io.spillway.store.ClusterMarker;
import io.spillway.store.MessageStore;
import io.spillway.store.NewStore;
import io.spillway.store.command.AddMessageCommand;
import io.spillway.store.command.Command;
import io.spillway.store.command.CopyMessageCommand;
import io.spillway.store.command.DefineCommand;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Tools for a broker's data directory. All but {@link #backup} need the broker to be stopped. They
 * cover persistent messages, with their body files, and durable subscriptions, and report failure
 * as a {@link StoreToolException}. One that makes a directory needs it to be missing or empty, and
 * makes it whole or not at all.
 */
public final class StoreTools {
  private StoreTools() {}

  /**
   * Reads every record of the journal and every body, and reports any damage. It changes nothing.
   */
  public static CheckReport check(Path dataDir, Progress progress) {
    return attempt(
        platform -> {
          try (var store = new OfflineStore(platform, dataDir)) {
            var inspection = new Inspection(commands -> {}, progress);
            store.survey(inspection);
            var folders = new BodyFolders(platform, dataDir);
            var bodies = new BodyInspection(folders, inspection, progress);
            if (inspection.hasMetBodies()) {
              withIndexOfBodies(
                  platform,
                  store,
                  index ->
                      bodies.run(
                          index, body -> folders.forEachPiece(body, piece -> {}), body -> true));
            } else {
              bodies.findOrphans(id -> false);
            }
            return inspection.report(bodies.report());
          }
        });
  }

  /**
   * Only an index knows which bodies are still needed, and the store's own may be stale or damaged.
   * So a temporary store is made of every command but the messages that have no body file.
   */
  private static void withIndexOfBodies(
      Platform platform, OfflineStore original, Consumer<MessageStore> action) {
    Path temporary = platform.disk().createTemporaryDirectory();
    try (var copy = new NewStore(platform, temporary.resolve("store"))) {
      rewrite(original, copy, command -> !isInlineMessage(command), Progress.NONE);
      action.accept(copy.indexed());
    } finally {
      platform.disk().delete(temporary);
    }
  }

  private static boolean isInlineMessage(Command command) {
    Command plain = command instanceof CopyMessageCommand copy ? copy.original() : command;
    return plain instanceof AddMessageCommand add && !add.message().hasBodyPointer();
  }

  /**
   * Makes a new store of every sound record and body, and reports what was lost. The original is
   * kept.
   */
  public static CheckReport salvage(Path dataDir, Path newDataDir, Progress progress) {
    return attempt(
        platform -> {
          try (var damaged = new OfflineStore(platform, dataDir);
              var salvaged = new NewStore(platform, newDataDir)) {
            var folders = new BodyFolders(platform, dataDir);
            Inspection inspection = rewrite(damaged, salvaged, command -> true, progress);
            var bodies = new BodyInspection(folders, inspection, progress);
            bodies.run(
                salvaged.indexed(),
                body -> salvaged.copyBody(body, folders),
                body -> salvaged.bodies().has(body.id()));
            salvaged.complete();
            return inspection.report(bodies.report());
          }
        });
  }

  /**
   * Appends the sound commands that pass a test, and a name for each queue that has lost its own.
   */
  private static Inspection rewrite(
      OfflineStore from, NewStore to, Predicate<Command> wanted, Progress progress) {
    Consumer<List<Command>> sink =
        commands -> {
          List<Command> kept = commands.stream().filter(wanted).toList();
          if (!kept.isEmpty()) {
            to.append(kept);
          }
        };
    var inspection = new Inspection(sink, progress);
    from.survey(inspection);
    for (long id : inspection.undefinedQueues()) {
      var definition = new Definition.Queue(Inspection.nameOfUndefined(id));
      to.append(List.of(new DefineCommand(id, definition.encode())));
    }
    return inspection;
  }

  /** Writes a store as text, leaves the stream open, and returns the number of messages. */
  public static long export(Path dataDir, OutputStream out, Progress progress) {
    return attempt(
        platform -> {
          try (var directory = new OfflineStore(platform, dataDir);
              MessageStore store = directory.open()) {
            var text = new BufferedWriter(new OutputStreamWriter(out, StandardCharsets.UTF_8));
            return new Exporter(store, new BodyFolders(platform, dataDir), text, progress).run();
          }
        });
  }

  /**
   * Writes a store as text to a new file that only its owner can read, syncs it, and returns the
   * number of messages. If it fails, it leaves no file.
   */
  public static long export(Path dataDir, Path newFile, Progress progress) {
    return attempt(
        platform -> {
          Path file = newFile.toAbsolutePath();
          Disk disk = platform.disk();
          if (disk.exists(file)) {
            throw new StoreToolException(file + " exists already. Name a new file.");
          }
          try (DiskFile written = disk.open(file)) {
            long messages = export(dataDir, new DiskFileOutput(written), progress);
            written.sync();
            disk.syncDirectory(Objects.requireNonNull(file.getParent()));
            return messages;
          } catch (RuntimeException e) {
            disk.delete(file);
            throw e;
          }
        });
  }

  /** Makes a new store from an export, leaves the stream open, and returns its message count. */
  public static long importInto(Path newDataDir, InputStream in, Progress progress) {
    return attempt(
        platform -> {
          try (var store = new NewStore(platform, newDataDir)) {
            var text = new InputStreamReader(in, StandardCharsets.UTF_8);
            long messages = new Importer(text, store::append, store::bodies, progress).run();
            store.complete();
            return messages;
          }
        });
  }

  /**
   * Copies the {@code vm://} broker of this name, which is running in this JVM and goes on working.
   * The copy is the store as a crash at the moment of this call would have left it.
   */
  public static void backup(String brokerName, Path newDataDir, Progress progress) {
    attempt(
        platform -> {
          try (var copy = new NewStore(platform, newDataDir)) {
            EmbeddedConnector.withRunning(
                brokerName, broker -> broker.copyTo(copy, progress::report));
            return newDataDir;
          }
        });
  }

  /**
   * Tells whether a directory is that of a cluster's node, whose copy may lack the last changes.
   */
  public static boolean isOfClusterNode(Path dataDir) {
    return attempt(platform -> ClusterMarker.isIn(platform.disk(), dataDir));
  }

  private interface Tool<T> {
    T run(Platform platform) throws IOException;
  }

  private static <T> T attempt(Tool<T> tool) {
    try {
      return tool.run(Platform.system());
    } catch (StoreToolException e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      throw new StoreToolException(Objects.requireNonNullElse(e.getMessage(), e.toString()), e);
    }
  }
}
