package io.spillway.client.message;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillway.message.Address;
import io.spillway.message.Body;
import io.spillway.message.MessageBuilder;
import jakarta.jms.MessageFormatException;
import jakarta.jms.ObjectMessage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.LocalDate;
import java.util.AbstractMap;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.Currency;
import java.util.Date;
import java.util.EnumMap;
import java.util.GregorianCalendar;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Hashtable;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.MissingResourceException;
import java.util.PriorityQueue;
import java.util.Properties;
import java.util.Random;
import java.util.Set;
import java.util.SimpleTimeZone;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.Vector;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Bodies that are cheap to send and ruinous to read, and honest ones that resemble them. */
@Tag("slow")
@Timeout(value = 2, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
@SuppressWarnings("JdkObsolete")
class CostlyObjectsTest {
  private static final String OURS = "io.spillway.client.message";
  private static final int KEYS = 20_000;

  /** Is written as another object, so that the sender need not hash what the reader will. */
  private static final class StandIn implements Serializable {
    private static final long serialVersionUID = 1L;
    private final transient Object written;

    StandIn(Object written) {
      this.written = written;
    }

    private Object writeReplace() {
      return written;
    }
  }

  private record Pair(Object left, Object right) implements Serializable {}

  /** An entity as applications have them: hashed by id, in sets that lead back to it. */
  private static final class Person implements Serializable {
    private static final long serialVersionUID = 1L;
    final int id;
    final Set<Person> friends = new HashSet<>();

    Person(int id) {
      this.id = id;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Person that && id == that.id;
    }

    @Override
    public int hashCode() {
      return id;
    }
  }

  /** Declares a field and never writes it, which the grammar does not foresee. */
  private static final class WritesItsOwnWay implements Serializable {
    private static final long serialVersionUID = 1L;
    long number = 7;

    private void writeObject(ObjectOutputStream out) throws IOException {
      out.writeByte((int) number);
    }

    private void readObject(ObjectInputStream in) throws IOException {
      number = in.readByte();
    }
  }

  static Stream<Named<Object>> ruinous() {
    Object lists = doubled(part -> new ArrayList<>(List.of(part, part)));
    List<Object> shared = new ArrayList<>(IntStream.range(0, KEYS).boxed().toList());
    BigInteger huge = BigInteger.ONE.shiftLeft(1 << 22);
    return Stream.of(
        Named.of("nested sets", nestedSets()),
        Named.of("shared lists in a HashSet", new LinkedHashSet<>(keys(1, i -> lists))),
        Named.of("shared lists in a HashMap", mapOf(new HashMap<>(), keys(1, i -> lists))),
        Named.of(
            "shared lists in a ConcurrentHashMap",
            mapOf(new ConcurrentHashMap<>(), keys(1, i -> lists))),
        Named.of("shared lists in Properties", mapOf(new Properties(), keys(1, i -> lists))),
        Named.of("shared lists in Set.of", Set.copyOf(keys(3, i -> List.of(i, lists)))),
        Named.of(
            "shared lists that were read earlier",
            List.of(lists, new HashSet<>(keys(1, i -> lists)))),
        Named.of(
            "shared entries",
            new HashSet<>(
                keys(1, i -> doubled(part -> new AbstractMap.SimpleEntry<>(part, part))))),
        Named.of(
            "shared arrays",
            new HashSet<>(keys(1, i -> doubled(part -> Arrays.asList(part, part))))),
        Named.of(
            "one long list in many sets", each(KEYS, i -> new HashSet<>(keys(1, j -> shared)))),
        Named.of(
            "one huge number in many sets", each(KEYS, i -> new HashSet<>(keys(1, j -> huge)))),
        Named.of(
            "equal maps that nest in their keys",
            new HashSet<>(keys(2, i -> doubled(part -> Collections.singletonMap(part, null))))),
        Named.of("colliding lists", new HashSet<>(keys(KEYS, i -> List.of(i, -31 * i)))),
        Named.of(
            "colliding keys of two classes",
            new HashSet<>(
                keys(KEYS, i -> i % 2 == 0 ? collidingLong(i) : new Date(collidingLong(i))))),
        Named.of(
            "colliding strings in a Hashtable",
            mapOf(new Hashtable<>(), keys(KEYS, CostlyObjectsTest::collidingString))),
        Named.of("one slot of a Set.of", Set.copyOf(keys(KEYS, i -> i * 2 * KEYS))),
        Named.of(
            "one slot of a Map.of",
            Map.copyOf(mapOf(new HashMap<>(), keys(KEYS, i -> i * 2 * KEYS)))));
  }

  @ParameterizedTest
  @MethodSource("ruinous")
  void anObjectThatWouldTakeAgesToHashIsRefused(Object object) throws Exception {
    assertRefused(received(object), "steps to hash");
  }

  @Test
  void trustingClassesDoesNotLetNestedKeysThrough() throws Exception {
    assertRefused(received(nestedSets(), "*"), "steps to hash");
    Object records = doubled(part -> new Pair(part, part));
    assertRefused(received(new HashSet<>(keys(1, i -> records)), OURS), "steps to hash");
  }

  @Test
  void aKeyThatIsStillBeingReadIsRefused() throws Exception {
    List<Object> outer = new LinkedList<>();
    outer.add(doubled(part -> new ArrayList<>(List.of(part, part))));
    outer.add(new HashSet<>(keys(1, i -> outer)));
    assertRefused(received(outer), "one of its own keys");
  }

  @Test
  void aMissingClassDoesNotHideWhatFollowsIt() throws Exception {
    String body = new String(serialize(new Pair(1, nestedSets())), StandardCharsets.ISO_8859_1);
    byte[] renamed = body.replace("$Pair", "$Gone").getBytes(StandardCharsets.ISO_8859_1);
    assertRefused(withBody(renamed), "needs the class");
  }

  @Test
  void aHugeDeclaredSizeIsRefusedWhateverIsTrusted() throws Exception {
    byte[] array = serialize(new long[0]);
    ByteBuffer.wrap(array).putInt(array.length - 4, Integer.MAX_VALUE - 8);
    // A list ends with its size, a block that repeats it, and the end of its data.
    byte[] list = serialize(new ArrayList<>());
    ByteBuffer.wrap(list).putInt(list.length - 11, Integer.MAX_VALUE - 8);
    for (byte[] body : List.of(array, list)) {
      assertRefused(withBody(body), "too short to hold");
      assertRefused(withBody(body, "*"), "too short to hold");
    }
  }

  static Stream<Named<Object>> honest() {
    Map<String, Integer> shared = new HashMap<>();
    IntStream.range(0, 1000).forEach(i -> shared.put("setting" + i, i));
    return Stream.of(
        Named.of("a large map", mapOf(new HashMap<>(), each(200_000, i -> "key" + i))),
        Named.of("a large Hashtable", mapOf(new Hashtable<>(), each(50_000, i -> "key" + i))),
        Named.of("a large Set.of", Set.copyOf(each(50_000, i -> "order-" + i))),
        Named.of("a Set.of numbers", Set.copyOf(each(50_000, i -> i))),
        Named.of("a grid of lists", new HashSet<>(each(90_000, i -> List.of(i / 300, i % 300)))),
        Named.of("a set of sets", new HashSet<>(each(20_000, i -> Set.of("a" + i, "b" + i)))),
        Named.of(
            "rows that share a map",
            each(5000, i -> new HashMap<>(Map.of("id", i, "all", shared)))),
        Named.of(
            "colliding strings that a tree orders",
            new HashSet<>(each(KEYS, CostlyObjectsTest::collidingString))),
        Named.of(
            "a constant's name as a key",
            List.of(DayOfWeek.MONDAY, new HashSet<>(Set.of("MONDAY", 1, int.class)))));
  }

  @ParameterizedTest
  @MethodSource("honest")
  void aLargeHonestObjectIsRead(Object object) throws Exception {
    assertThat(object.equals(received(object).getObject())).isTrue();
  }

  @Test
  void theOutlineKeepsInStepWithTheJdksClasses() throws Exception {
    List<Integer> two = List.of(1, 2);
    List<Object> all =
        List.of(
            new Vector<>(two),
            new ArrayDeque<>(two),
            new PriorityQueue<>(two),
            new TreeSet<>(two),
            new CopyOnWriteArraySet<>(two),
            new ConcurrentSkipListSet<>(two),
            new LinkedBlockingDeque<>(two),
            new ArrayBlockingQueue<>(2, true, two),
            new PriorityBlockingQueue<>(two),
            new ConcurrentLinkedQueue<>(two),
            new LinkedTransferQueue<>(two),
            new SynchronousQueue<>(),
            ConcurrentHashMap.newKeySet(),
            new IdentityHashMap<>(Map.of(1, 2)),
            new EnumMap<>(Map.of(DayOfWeek.MONDAY, 1)),
            Collections.synchronizedList(new ArrayList<>(two)),
            Collections.newSetFromMap(new HashMap<>()),
            Collections.unmodifiableMap(new TreeMap<>(Map.of(1, 2))),
            Stream.of(1, null).toList(),
            new BitSet(9),
            new Random(1),
            Locale.GERMANY,
            Currency.getInstance("EUR"),
            new Date(1),
            new SimpleTimeZone(0, "z"),
            new GregorianCalendar(new SimpleTimeZone(0, "z")),
            new AtomicLong(),
            new LongAdder(),
            new AtomicReferenceArray<>(2),
            new StringBuilder("b"),
            Duration.ZERO,
            LocalDate.EPOCH,
            BigDecimal.ONE,
            "long".repeat(20_000),
            new char[3][2],
            new IOException(new Error()),
            new MissingResourceException("a", "b", "c"));
    assertThat((List<?>) received(all).getObject()).hasSameSizeAs(all);
  }

  @Test
  void entitiesThatReferToEachOtherThroughSetsAreRead() throws Exception {
    List<Person> people = IntStream.range(0, 60).mapToObj(Person::new).toList();
    people.forEach(person -> person.friends.addAll(people));
    Person first = (Person) received(people.get(0), OURS).getObject();
    assertThat(first.friends.size()).isEqualTo(60);
  }

  @Test
  void aTrustedClassThatWritesItsOwnWayIsRead() throws Exception {
    var read =
        (Pair)
            received(new Pair(new WritesItsOwnWay(), new HashSet<>(Set.of(1))), OURS).getObject();
    assertThat(((WritesItsOwnWay) read.left()).number).isEqualTo(7);
    assertThat(read.right()).isEqualTo(Set.of(1));
  }

  @Test
  void aDamagedBodyIsReadOrRefusedAndNothingElse() throws Exception {
    byte[] whole =
        serialize(
            List.of(
                Set.of(1, "a", 2L),
                mapOf(new Hashtable<>(), each(3, i -> List.of(i))),
                new int[2],
                DayOfWeek.MONDAY));
    var random = new Random(39);
    int refused = 0;
    for (int i = 0; i < 2000; i++) {
      byte[] body = whole.clone();
      body[random.nextInt(body.length)] = (byte) random.nextInt();
      refused += withBody(body).isBodyAssignableTo(Object.class) ? 0 : 1;
    }
    assertThat(refused).isBetween(1, 1999);
  }

  private static void assertRefused(ObjectMessage message, String reason) {
    assertThatThrownBy(() -> assertThat(message.getObject() == null).isFalse())
        .isInstanceOf(MessageFormatException.class)
        .hasMessageContaining(reason);
  }

  /** Sixty levels of two sets, each of which holds both of the next. */
  private static Set<Object> nestedSets() {
    Set<Object> root = new HashSet<>();
    List<Set<Object>> level = List.of(root);
    for (int i = 0; i < 60; i++) {
      List<Set<Object>> next = List.of(new HashSet<>(Set.of("one")), new HashSet<>());
      level.forEach(set -> set.addAll(next));
      level = next;
    }
    return root;
  }

  private static Object doubled(UnaryOperator<Object> twice) {
    Object whole = "leaf";
    for (int i = 0; i < 60; i++) {
      whole = twice.apply(whole);
    }
    return whole;
  }

  private static List<Object> each(int count, IntFunction<Object> make) {
    return IntStream.range(0, count).mapToObj(make).collect(Collectors.toList());
  }

  private static List<Object> keys(int count, IntFunction<Object> make) {
    return each(count, i -> new StandIn(make.apply(i)));
  }

  private static Map<Object, Object> mapOf(Map<Object, Object> map, List<Object> keys) {
    keys.forEach(key -> map.put(key, true));
    return map;
  }

  private static long collidingLong(int i) {
    return (long) i << 32 | i;
  }

  /** "Aa" and "BB" have the same hash code. */
  private static String collidingString(int i) {
    return Integer.toBinaryString(i | 1 << 15).replace("0", "Aa").replace("1", "BB");
  }

  private static byte[] serialize(Object object) throws IOException {
    var bytes = new ByteArrayOutputStream();
    try (var out = new ObjectOutputStream(bytes)) {
      out.writeObject(object);
    }
    return bytes.toByteArray();
  }

  private static ObjectMessage received(Object object, String... trusted) throws IOException {
    return withBody(serialize(object), trusted);
  }

  private static ObjectMessage withBody(byte[] body, String... trusted) {
    var encoded = new MessageBuilder(Address.queue("q")).body(Body.object(body)).build();
    return (ObjectMessage) new Messages(List.of(trusted), false).decode(encoded, 1, null);
  }
}
