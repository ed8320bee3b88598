package io.spillway.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.spillway.link.WouldBlock;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class SessionExecutorTest {
  private final BrokerThreads threads = new BrokerThreads();
  private final List<Throwable> failures = new CopyOnWriteArrayList<>();
  private final List<String> ran = new CopyOnWriteArrayList<>();
  private final Semaphore disk = new Semaphore(0);

  private record Control(Runnable work) implements SessionExecutor.Task {
    @Override
    public boolean isControl() {
      return true;
    }

    @Override
    public void run() {
      work.run();
    }
  }

  @AfterEach
  void stop() {
    disk.release(1000);
    threads.close();
  }

  private SessionExecutor session() {
    return new SessionExecutor(threads, () -> {}, failures::add);
  }

  private static void drain(SessionExecutor session) {
    CompletableFuture.runAsync(() -> {}, session).join();
  }

  @Test
  void blockedSessionsHoldNoThreadAndKeepTheirOrder() {
    var room = new CompletableFuture<Void>();
    List<SessionExecutor> sessions = Stream.generate(this::session).limit(200).toList();
    var blocked = new AtomicInteger();
    for (SessionExecutor session : sessions) {
      var sent = new AtomicBoolean();
      session.execute(
          () -> {
            if (!room.isDone()) {
              blocked.incrementAndGet();
              throw new WouldBlock(room);
            }
            sent.set(true);
          });
      session.execute(() -> ran.add(sent.get() ? "after" : "before"));
    }
    await().until(() -> blocked.get() == sessions.size());
    drain(session());
    assertThat(ran).isEmpty();

    room.complete(null);
    sessions.forEach(SessionExecutorTest::drain);
    assertThat(ran).hasSize(sessions.size()).containsOnly("after");
  }

  @Test
  void tasksKeepTheirOrderWhetherOrNotTheyAreStartedLazily() {
    SessionExecutor session = session();
    List<String> names = IntStream.range(0, 1000).mapToObj(Integer::toString).toList();
    for (String name : names) {
      session.add(name.endsWith("7") ? new Control(() -> ran.add(name)) : () -> ran.add(name));
      if (name.endsWith("3")) {
        session.start();
      } else {
        session.startLazily();
      }
    }

    await().untilAsserted(() -> assertThat(ran).isEqualTo(names));
  }

  @Test
  void stalledSyncsAndControlCallsHoldUpNoOtherSessionsMessages() {
    for (int i = 0; i < 50; i++) {
      session()
          .execute(
              () ->
                  threads.awaitSync(
                      () -> {
                        disk.acquireUninterruptibly();
                        ran.add("synced");
                      }));
      session().execute(new Control(disk::acquireUninterruptibly));
    }
    drain(session());
    assertThat(ran).isEmpty();

    disk.release(100);
    await().until(() -> ran.size() == 50);
  }

  @Test
  void longScansHoldUpNoOtherSessionsMessages() {
    var scanning = new AtomicInteger();
    for (int i = 0; i < 50; i++) {
      var yielded = new AtomicBoolean();
      SessionExecutor session = session();
      session.execute(
          () -> {
            if (!yielded.getAndSet(true)) {
              scanning.incrementAndGet();
              throw WouldBlock.yielding();
            }
            disk.acquireUninterruptibly();
          });
      session.execute(() -> ran.add(Thread.currentThread().getName()));
    }
    await().until(() -> scanning.get() == 50);

    drain(session());
    disk.release(50);

    await().until(() -> ran.size() == 50);
    assertThat(ran).allMatch(thread -> thread.startsWith("spillway-session"));
  }

  @Test
  void tasksNeverOverlapWhileASessionMovesBetweenPools() {
    SessionExecutor session = session();
    List<Integer> order = new ArrayList<>();
    for (int i = 0; i < 5000; i++) {
      int number = i;
      Runnable task = () -> order.add(number);
      session.execute(i % 7 == 0 ? new Control(task) : task);
    }
    drain(session);

    assertThat(order).isEqualTo(IntStream.range(0, 5000).boxed().toList());
  }

  @Test
  void aSessionOutlivesAnError() {
    SessionExecutor session = session();
    session.execute(
        () -> {
          throw new StackOverflowError();
        });
    drain(session);

    assertThat(failures).singleElement().isInstanceOf(StackOverflowError.class);
  }

  @Test
  void aCallIsMadeAgainUntilItNoLongerBlocks() {
    threads
        .call(
            BrokerThreads.Pool.CONTROL,
            () -> {
              ran.add("attempt");
              if (ran.size() < 3) {
                throw WouldBlock.yielding();
              }
            })
        .join();

    assertThat(ran).hasSize(3);
  }
}
