package io.spillway.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.server.StompClient.Frame;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A server is killed while STOMP clients send, commit and acknowledge. */
@Tag("slow")
class StompKillTest {
  private static final int KILLS = Integer.getInteger("stomp.kills", 2);
  private static final int PER_COMMIT = 5;

  @TempDir Path directory;
  private final Set<String> confirmed = ConcurrentHashMap.newKeySet();
  private final Set<String> acknowledging = ConcurrentHashMap.newKeySet();
  private final Set<String> acknowledged = ConcurrentHashMap.newKeySet();
  private final AtomicInteger numbers = new AtomicInteger();

  private interface Work {
    void repeatOn(StompClient client) throws IOException;
  }

  @Test
  void whatHadItsReceiptSurvivesAndNoTransactionIsTorn() throws Exception {
    for (int kill = 0; kill < KILLS; kill++) {
      List<Future<?>> workers = new ArrayList<>();
      try (Spillway server = startServer()) {
        int port = server.port();
        int wanted = acknowledged.size() + 100;
        for (Work work : List.<Work>of(this::send, this::commit, this::consume)) {
          workers.add(RemoteFixture.inAnotherThread(() -> untilKilled(port, work)));
        }
        RemoteFixture.eventually()
            .until(
                () -> acknowledged.size() >= wanted || workers.stream().anyMatch(Future::isDone));
      }
      for (Future<?> worker : workers) {
        worker.get();
      }
    }
    List<String> left = browse();
    assertThat(acknowledged).hasSizeGreaterThanOrEqualTo(100 * KILLS);
    assertThat(left).doesNotHaveDuplicates().noneMatch(acknowledged::contains);
    Set<String> found = new HashSet<>(left);
    found.addAll(acknowledging);
    assertThat(confirmed).allMatch(found::contains);
    Map<String, Long> sizes =
        found.stream()
            .filter(text -> text.contains("/"))
            .collect(
                Collectors.groupingBy(
                    text -> text.substring(0, text.indexOf('/')), Collectors.counting()));
    assertThat(sizes.values()).containsOnly((long) PER_COMMIT);
  }

  private Spillway startServer() throws IOException {
    return Spillway.start(directory, "start", "--data=data", "--port=0", "--journal-file-size=1MB");
  }

  private static IOException untilKilled(int port, Work work) {
    try (var client = new StompClient(port)) {
      client.logIn();
      work.repeatOn(client);
      throw new AssertionError("The work has no end.");
    } catch (IOException killed) {
      return killed;
    }
  }

  private void send(StompClient client) throws IOException {
    while (true) {
      String text = "single " + numbers.incrementAndGet();
      assertThat(client.ask("SEND", text, "destination:q", "persistent:true").command())
          .isEqualTo("RECEIPT");
      confirmed.add(text);
    }
  }

  private void commit(StompClient client) throws IOException {
    while (true) {
      int number = numbers.incrementAndGet();
      List<String> texts =
          IntStream.range(0, PER_COMMIT).mapToObj(part -> number + "/" + part).toList();
      client.write("BEGIN", "", "transaction:t");
      for (String text : texts) {
        client.write("SEND", text, "destination:q", "persistent:true", "transaction:t");
      }
      client.call("COMMIT", "transaction:t");
      confirmed.addAll(texts);
    }
  }

  private void consume(StompClient client) throws IOException {
    client.call(
        "SUBSCRIBE", "id:s", "destination:q", "ack:client-individual", "activemq.prefetchSize:20");
    while (true) {
      Frame message = client.read();
      assertThat(acknowledged).doesNotContain(message.text());
      acknowledging.add(message.text());
      client.call("ACK", StompFixture.naming(message));
      acknowledged.add(message.text());
    }
  }

  private List<String> browse() throws IOException {
    try (Spillway server = startServer();
        var client = new StompClient(server.port())) {
      client.logIn();
      client.call("SUBSCRIBE", "id:b", "destination:q", "browser:true");
      List<String> texts = new ArrayList<>();
      for (Frame next = client.read(); next.header("browser") == null; next = client.read()) {
        texts.add(next.text());
      }
      return texts;
    }
  }
}
