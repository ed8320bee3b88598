package io.spillway.server.cli;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.spillway.admin.AdminException;
import io.spillway.admin.BrokerAdmin;
import io.spillway.config.Printable;
import io.spillway.remote.RemoteCluster;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The flags that every admin command has, and its one round trip to the broker. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class AdminOptions {
  @Spec(Spec.Target.MIXEE)
  private CommandSpec spec;

  @Mixin private BrokerOptions broker;

  @Option(names = "--json", description = "Prints one line of JSON, for scripts.")
  private boolean json;

  /** Shows the answer, and returns it. */
  <T> T query(Function<BrokerAdmin, T> call, BiConsumer<T, PrintWriter> view) {
    return show(
        () -> {
          try (var factory = broker.factory();
              BrokerAdmin admin = factory.createAdmin()) {
            return call.apply(admin);
          }
        },
        view);
  }

  /** As {@link #query}, for a call that needs no broker. */
  <T> T queryServer(Function<RemoteCluster, T> call, BiConsumer<T, PrintWriter> view) {
    return show(() -> call.apply(broker.server()), view);
  }

  private <T> T show(Supplier<T> call, BiConsumer<T, PrintWriter> view) {
    T answer;
    try {
      answer = call.get();
    } catch (AdminException e) {
      throw e.reason() == AdminException.Reason.BAD_REQUEST
          ? new IllegalArgumentException(e.getMessage(), e)
          : e;
    }
    PrintWriter out = spec.commandLine().getOut();
    if (json) {
      out.println(toJson(answer));
    } else {
      view.accept(answer, out);
    }
    out.flush();
    return answer;
  }

  /** Says why a command did less than it was asked to, and returns the exit code for that. */
  int reportIncomplete(String why) {
    warn(why);
    return Main.INCOMPLETE;
  }

  void warn(String sentence) {
    spec.commandLine().getErr().println(spec.qualifiedName() + ": " + Printable.escape(sentence));
  }

  /** Does something that has no result. Its JSON is an empty object. */
  void perform(Consumer<BrokerAdmin> action, String done) {
    query(
        admin -> {
          action.accept(admin);
          return Map.of();
        },
        (nothing, out) -> out.println(done));
  }

  /** Escapes everything beyond ASCII, since some of those characters can control a terminal. */
  private static String toJson(Object answer) {
    var mapper = JsonMapper.builder().enable(JsonWriteFeature.ESCAPE_NON_ASCII).build();
    try {
      return mapper.writeValueAsString(answer);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }
}
