package io.spillway.protocol.stomp;

import static java.util.Objects.requireNonNullElse;

import io.spillway.link.BrokerException;
import io.spillway.link.Completion;
import io.spillway.protocol.Credentials;
import io.spillway.protocol.foreign.ForeignConnection;
import io.spillway.protocol.foreign.Pending;
import io.spillway.protocol.foreign.Wire;
import io.spillway.protocol.stomp.codec.ClientFrame;
import io.spillway.protocol.stomp.codec.Command;
import io.spillway.protocol.stomp.codec.ServerFrame;
import io.spillway.protocol.stomp.codec.Version;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One client's socket, from its CONNECT to its DISCONNECT. */
final class ServedConnection extends ForeignConnection<ServerFrame, ServedClient> {
  private final ClientSocket socket;

  ServedConnection(Wire<ServerFrame> wire, ClientSocket socket, boolean overLimit) {
    super(wire, overLimit);
    this.socket = socket;
  }

  /** Takes a CONNECT on the event loop, and tells, on any thread, if the client is let in. */
  void logIn(ClientFrame frame, @Nullable String certifiedName, Consumer<Heartbeats> onLoggedIn) {
    var request = new Request(wire(), Version.V1_0, frame);
    Version version = Version.negotiate(frame.header("accept-version"));
    if (version == null) {
      request.releaseNow();
      refuseVersion();
      return;
    }
    String name = frame.header("login");
    var credentials =
        new Credentials(
            name == null || name.isEmpty() ? null : name,
            frame.headers().remove("passcode"),
            certifiedName);
    var login = new Pending<Void>(() -> admit(credentials, frame.header("client-id"), version));
    add(
        request,
        false,
        () -> {
          try {
            Heartbeats heartbeats = Heartbeats.negotiate(frame.header("heart-beat"));
            login.get();
            socket.setVersion(version);
            request.reply(Completion.DONE, connected(frame, version, heartbeats));
            onLoggedIn.accept(heartbeats);
          } catch (BrokerException e) {
            request.releaseNow();
            socket.drop(e, credentials.describe(e));
          }
        });
  }

  private void refuseVersion() {
    String why = "it accepts none of the versions " + Version.ALL + " of STOMP";
    String text = "The broker speaks the versions " + Version.ALL + " of STOMP.";
    socket
        .out()
        .add(
            ServerFrame.error(
                ServerFrame.Kind.FAREWELL, text, Map.of("version", Version.ALL), Version.V1_0));
    socket.drop(why);
  }

  private CompletableFuture<Void> admit(
      Credentials credentials, @Nullable String clientId, Version version) {
    return authenticate(credentials)
        .thenCompose(
            user ->
                connect(
                    user.orElse(null), clientId, context -> new ServedClient(context, version)));
  }

  /** No version escapes the headers of this frame. */
  private static ServerFrame connected(
      ClientFrame connect, Version version, Heartbeats heartbeats) {
    Map<String, String> headers = new LinkedHashMap<>();
    headers.put("version", version.number());
    headers.put("heart-beat", heartbeats.header());
    headers.put(
        "session", requireNonNullElse(connect.header("client-id"), "ID:" + UUID.randomUUID()));
    headers.put("server", "Spillway");
    String asked = connect.headers().getOrDefault("request-id", connect.header("receipt"));
    if (asked != null) {
      headers.put("response-id", asked);
      headers.put("receipt-id", asked);
    }
    return ServerFrame.answer("CONNECTED", headers, Version.V1_0);
  }

  /** Takes any later frame, on the event loop. */
  void accept(ClientFrame frame) {
    var request = new Request(wire(), socket.version(), frame);
    add(request, ServedClient.mayWaitForSync(frame.command()), () -> handle(request, frame));
  }

  private void handle(Request request, ClientFrame frame) {
    ServedClient current = client();
    if (current == null || current.isLeaving()) {
      request.releaseNow();
    } else if (frame.command() == Command.DISCONNECT) {
      current.leave();
      logOut(request, () -> sayGoodbye(request));
    } else {
      current.handle(request, frame);
    }
  }

  /** The receipt follows the sync of every earlier send, and finds the client id free. */
  private void sayGoodbye(Request request) {
    request.answer();
    Duration patience = wire().host().resources().settings().heartbeatTimeout();
    wire().replies().afterEarlier(() -> socket.closeInOrder(patience));
  }
}
