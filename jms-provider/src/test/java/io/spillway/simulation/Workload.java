package io.spillway.simulation;

import io.spillway.broker.Broker;
import io.spillway.link.BrokerException;
import io.spillway.link.BrokerLink;
import io.spillway.link.Completion;
import io.spillway.link.ConsumerLink;
import io.spillway.link.ConsumerSpec;
import io.spillway.link.Delivery;
import io.spillway.link.SessionLink;
import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;
import io.spillway.message.MessageBuilder;
import io.spillway.message.Schedule;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;

/** The clients of one broker process. Each step is a random call, told to the model and checked. */
final class Workload {
  private static final int MAX_PREPARED = 3;
  private static final int MAX_OPEN_MESSAGES = 12;
  private static final Address TICKS = Address.topic("ticks");

  /** A session, and what it has not settled. */
  private static final class Client {
    final SessionLink session;
    Work work = new Work();

    Client(SessionLink session) {
      this.session = session;
    }

    Work finish() {
      Work finished = work;
      work = new Work();
      return finished;
    }
  }

  private final SplittableRandom random;
  private final Model model;
  private final Traffic traffic;
  private final Faults faults;
  private final int backlog;
  private final FailoverClient failover;
  private final BrokerLink link;
  private final LargeBodies bodies;
  private final Client direct;
  private final Client transacted;
  private final Client xa;
  private final Map<Copy, Delivery> unacknowledged = new LinkedHashMap<>();
  private final List<Runnable> unawaited = new ArrayList<>();
  private TestXid branch;
  private boolean subscribedToTicks;

  /** Takes the number of messages that the queues are to hover around. */
  Workload(
      Broker broker,
      SplittableRandom random,
      Model model,
      Traffic traffic,
      Faults faults,
      FailoverClient failover,
      int backlog) {
    this.random = random;
    this.model = model;
    this.traffic = traffic;
    this.faults = faults;
    this.backlog = backlog;
    this.failover = failover;
    failover.follow(broker);
    this.link = broker.connect(null, null, e -> {});
    this.bodies = new LargeBodies(link.bodies(), broker.settings().bodyFileThreshold());
    this.direct = new Client(link.openSession(SessionLink.Mode.DIRECT));
    this.transacted = new Client(link.openSession(SessionLink.Mode.TRANSACTED));
    this.xa = new Client(link.openSession(SessionLink.Mode.DIRECT));
  }

  void step() throws XAException {
    boolean sending = random.nextInt(4) < (model.size() < backlog ? 3 : 1);
    switch (random.nextInt(26)) {
      case 0, 1, 2, 3 -> work(transacted, sending);
      case 4, 5 -> finish(transacted);
      case 6, 7, 8 -> workInBranch(sending);
      case 9, 10 -> endBranch();
      case 11 -> decideBranch();
      case 12 -> sendAgain();
      case 13 -> changeSubscription();
      case 14 -> awaitSends();
      case 15 -> finish(direct);
      case 16 -> settleOne();
      case 17 -> sendNumbered();
      case 18 -> tick();
      default -> {
        if (sending) {
          send(traffic.next(), random.nextInt(4) > 0);
        } else if (receive(direct) && random.nextInt(4) > 0) {
          settleOne();
        }
      }
    }
  }

  Stream<EncodedMessage> uncommitted() {
    return Stream.concat(transacted.work.sends.stream(), xa.work.sends.stream())
        .map(Work.Sent::message);
  }

  /**
   * Returns what the sessions have received and not settled, even from a subscription that has
   * gone.
   */
  Stream<EncodedMessage> unsettled() {
    return Stream.of(direct, transacted, xa)
        .flatMap(client -> client.work.receipts.stream())
        .map(copy -> copy.message);
  }

  /** Ends every session, ahead of an orderly close. */
  void close() throws XAException {
    awaitSends();
    if (branch != null) {
      // Closing its session would leave it to the transaction manager.
      Work work = xa.finish();
      model.rollBack(work);
      xa.session.endBranch(branch, XAResource.TMSUCCESS);
      faults.beginGivingBack();
      link.xa().rollback(branch);
      faults.endGivingBack();
      if (!faults.hasFailed()) {
        model.rolledBack(work);
      }
    }
    if (!model.branches.isEmpty()) {
      // A crash may yet come. These will show which manager kept the branches' own.
      for (String queue : List.of("a", "b")) {
        send(traffic.next(Address.queue(queue)).persistent(false).build(), true);
      }
    }
    for (Client client : List.of(direct, transacted, xa)) {
      rollBack(client.finish(), client.session::close);
    }
    model.branches.values().forEach(work -> work.metClose = true);
    failover.leave();
    link.close();
  }

  // Sending

  private void send(EncodedMessage message, boolean wait) {
    var work = new Work();
    work.sends.add(model.route(message));
    Outcome outcome = model.commit(work);
    Completion completion = faults.unlessFull(() -> bodies.send(direct.session, message, random));
    if (completion == null) {
      model.undo(outcome);
    } else if (wait || !message.persistent() || message.duplicateId() != null) {
      await(completion, outcome);
    } else {
      unawaited.add(() -> await(completion, outcome));
    }
  }

  private void sendNumbered() {
    EncodedMessage message = traffic.next(Address.queue("b")).persistent(true).build();
    var work = new Work();
    work.sends.add(model.route(message));
    Outcome outcome = model.commit(work);
    Completion completion = faults.unlessFull(() -> failover.send(message, outcome));
    if (completion == null) {
      model.undo(outcome);
    } else {
      await(completion, outcome);
    }
  }

  /** Feeds a subscription that is not durable and is never read, so that it spills. */
  private void tick() {
    if (!subscribedToTicks) {
      subscribedToTicks = true;
      ConsumerLink ticks =
          direct.session.openConsumer(ConsumerSpec.of(TICKS, null, false), () -> {});
      Model.require(ticks.poll(false) == null, "A temporary subscription outlived its process");
    }
    EncodedMessage tick = new MessageBuilder(TICKS).persistent(false).build();
    for (int i = 0; i < 3; i++) {
      faults.unlessFull(() -> direct.session.send(TICKS, tick));
    }
    // Its firings come between the other work. JobPowerCutTest counts them.
    Map<String, Object> schedule =
        Map.of(Schedule.PERIOD, 100, Schedule.REPEAT, 1, Schedule.PERSISTENT_COPIES.name(), false);
    EncodedMessage job = new MessageBuilder(TICKS).delayed(true).properties(schedule).build();
    faults.unlessFull(() -> direct.session.send(TICKS, job));
  }

  private void awaitSends() {
    unawaited.forEach(Runnable::run);
    unawaited.clear();
  }

  private void await(Completion completion, Outcome outcome) {
    faults.await(completion);
    outcome.confirm();
  }

  /** A message that is sent again must be dropped if the first was kept, and only then. */
  private void sendAgain() {
    EncodedMessage message = traffic.repeat();
    if (message != null && model.isInABranch(message)) {
      requireRefusal(message);
    } else if (message != null && !model.duplicateIds.get(message).isCertain()) {
      send(message, true);
    } else if (message != null) {
      faults.unlessFull(() -> direct.session.send(message.destination(), message));
    }
  }

  private void requireRefusal(EncodedMessage inABranch) {
    try {
      direct.session.send(inABranch.destination(), inABranch);
    } catch (BrokerException e) {
      if (e.reason() == BrokerException.Reason.NO_ROOM) {
        return;
      }
      throw e;
    }
    throw new AssertionError("A prepared branch lost its duplicate id");
  }

  // Receiving

  private boolean receive(Client client) {
    List<ModelQueue> queues = new ArrayList<>(model.queues.values());
    ModelQueue queue = queues.get(random.nextInt(queues.size()));
    if (queue.copies.isEmpty() || (queue.name.equals(Model.STRAGGLERS) && random.nextInt(8) > 0)) {
      queue = Collections.max(queues, Comparator.comparingInt(each -> each.copies.size()));
    }
    try (ConsumerLink consumer =
        client.session.openConsumer(Model.consumerOf(queue.name), () -> {})) {
      Delivery delivery = bodies.whole(consumer.poll(false));
      Copy copy = model.receive(queue, delivery, client.work);
      if (copy != null && client == direct) {
        unacknowledged.put(copy, delivery);
      }
      return copy != null;
    }
  }

  /** Acknowledges or releases one message by itself. */
  private void settleOne() {
    List<Copy> held = direct.work.receipts;
    if (held.isEmpty()) {
      return;
    }
    Copy copy = held.remove(random.nextInt(held.size()));
    Delivery delivery = unacknowledged.remove(copy);
    if (random.nextInt(5) == 0) {
      rollBack(Work.receiving(copy), () -> direct.session.release(delivery, true));
      return;
    }
    Outcome outcome = model.commit(Work.receiving(copy));
    if (random.nextBoolean()) {
      await(direct.session.acknowledge(delivery, SessionLink.Acknowledgement.EXPLICIT), outcome);
    } else {
      direct.session.acknowledge(delivery, SessionLink.Acknowledgement.AUTOMATIC).await();
    }
  }

  private void changeSubscription() {
    String name = Model.SUBSCRIPTIONS.get(random.nextInt(Model.SUBSCRIPTIONS.size()));
    ModelQueue queue = model.queues.get(name);
    if (queue == null) {
      queue = new ModelQueue(name);
      queue.inDoubt = true;
      model.queues.put(name, queue);
      direct.session.openConsumer(Model.consumerOf(name), () -> {}).close();
      queue.inDoubt = false;
    } else if (random.nextInt(10) == 0) {
      queue.inDoubt = true;
      link.unsubscribe(name);
      model.queues.remove(name);
    }
  }

  // Transactions

  private void work(Client client, boolean sending) {
    for (int i = random.nextInt(4); i >= 0; i--) {
      if (client.work.sends.size() + client.work.receipts.size() >= MAX_OPEN_MESSAGES) {
        return;
      }
      EncodedMessage message = sending ? traffic.next() : null;
      if (message == null) {
        receive(client);
      } else if (faults.unlessFull(() -> bodies.send(client.session, message, random)) != null) {
        client.work.sends.add(model.route(message));
      }
    }
  }

  private void finish(Client client) {
    Work work = client.finish();
    work.receipts.forEach(unacknowledged::remove);
    if (random.nextInt(3) == 0) {
      rollBack(work, client.session::rollback);
    } else {
      Outcome outcome = model.commit(work);
      model.finishing = work;
      Completion completion =
          client == direct ? client.session.acknowledgeAll() : client.session.commit(0);
      model.finishing = null;
      await(completion, outcome);
    }
  }

  private void rollBack(Work work, Runnable call) {
    model.rollBack(work);
    faults.beginGivingBack();
    call.run();
    faults.endGivingBack();
    if (!faults.hasFailed()) {
      model.rolledBack(work);
    }
  }

  private void workInBranch(boolean sending) throws XAException {
    if (branch == null) {
      branch = new TestXid(random.nextInt(Integer.MAX_VALUE));
      xa.session.startBranch(branch, XAResource.TMNOFLAGS, 0);
    }
    work(xa, sending);
  }

  private void endBranch() throws XAException {
    if (branch == null) {
      return;
    }
    TestXid xid = branch;
    branch = null;
    xa.session.endBranch(xid, XAResource.TMSUCCESS);
    model.finishing = xa.finish();
    finishBranch(xid, model.finishing);
    model.finishing = null;
  }

  private void finishBranch(TestXid xid, Work work) throws XAException {
    if (model.branches.size() >= MAX_PREPARED || random.nextInt(5) == 0) {
      Outcome outcome = model.commit(work);
      link.xa().commit(xid, true);
      outcome.confirm();
      return;
    }
    work.stage = Work.Stage.PREPARING;
    model.branches.put(xid.number(), work);
    if (link.xa().prepare(xid) == XAResource.XA_RDONLY) {
      model.branches.remove(xid.number());
    }
    work.stage = Work.Stage.PREPARED;
  }

  private void decideBranch() throws XAException {
    List<Integer> numbers = new ArrayList<>(model.branches.keySet());
    if (numbers.isEmpty()) {
      return;
    }
    var xid = new TestXid(numbers.get(random.nextInt(numbers.size())));
    Work work = model.branches.get(xid.number());
    // A close withdraws the horizon. A delivery count could then not tell whether a crash had
    // undone a return, so such branches are left for the audit to roll back.
    if (random.nextInt(3) == 0 && !work.metClose) {
      work.stage = Work.Stage.ROLLING_BACK;
      model.rollBack(work);
      faults.beginGivingBack();
      faults.untilKnown(() -> link.xa().rollback(xid));
      faults.endGivingBack();
      model.rolledBack(work);
      work.receipts.forEach(copy -> copy.durableAttempts = copy.attempts);
    } else {
      work.stage = Work.Stage.COMMITTING;
      Outcome outcome = model.commit(work);
      faults.untilKnown(() -> link.xa().commit(xid, false));
      outcome.confirm();
    }
    model.branches.remove(xid.number());
  }
}
