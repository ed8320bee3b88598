package io.spillway.wire;

import static java.util.Objects.requireNonNull;

import io.spillway.admin.AdminException;
import io.spillway.admin.Counters;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Writes and reads the admin interface's values: a record is its parts in order, and a collection
 * is a count and its elements. The types come from the method's signature and never from the bytes.
 */
final class AdminValues {
  private record Scalar(BiConsumer<FrameWriter, Object> writer, Function<Frame, Object> reader) {}

  private static final Map<Type, Scalar> SCALARS =
      Map.of(
          boolean.class,
          new Scalar((out, value) -> out.putFlag((Boolean) value), Frame::readFlag),
          int.class,
          new Scalar((out, value) -> out.putInt((Integer) value), Frame::readInt),
          long.class,
          new Scalar((out, value) -> out.putLong((Long) value), Frame::readLong),
          double.class,
          new Scalar(
              (out, value) -> out.putLong(Double.doubleToLongBits((Double) value)),
              in -> Double.longBitsToDouble(in.readLong())),
          String.class,
          new Scalar((out, value) -> out.putText((String) value), Frame::readText));

  /** Asking a class for these is slow, and a listing has tens of thousands of records. */
  private static final Map<Class<?>, RecordComponent[]> PARTS = new ConcurrentHashMap<>();

  interface Reflection {
    @Nullable Object run() throws ReflectiveOperationException;
  }

  /** A reply is built whole, in an array that doubles, so it must be a small part of the heap. */
  private static final long MAX_BYTES = Math.max(8 << 20, Runtime.getRuntime().maxMemory() / 32);

  private static final Counters NO_COUNTERS = new Counters(0, 0, 0, 0, 0);

  /** Whether {@link Counters} travel, which they do only if both sides know them. */
  private final boolean withCounters;

  AdminValues(boolean withCounters) {
    this.withCounters = withCounters;
  }

  void write(FrameWriter out, Type type, @Nullable Object given) {
    if (given == null) {
      throw new AdminException(AdminException.Reason.BAD_REQUEST, "An argument is null.");
    }
    if (out.headLength() > MAX_BYTES) {
      throw new AdminException(
          AdminException.Reason.CONFLICT,
          "This would take over "
              + (MAX_BYTES >> 20)
              + "MB to send. Ask for less at once, or ask over HTTP, which streams its answers.");
    }
    if (type == Counters.class && !withCounters) {
      return;
    }
    Scalar scalar = SCALARS.get(type);
    if (scalar != null) {
      scalar.writer().accept(out, given);
    } else if (given instanceof Enum<?> choice) {
      out.putChoice(choice);
    } else if (given instanceof Collection<?> elements) {
      out.putInt(elements.size());
      elements.forEach(
          element -> write(out, ((ParameterizedType) type).getActualTypeArguments()[0], element));
    } else if (given instanceof Map<?, ?> texts) {
      out.putInt(texts.size());
      texts.forEach((name, value) -> out.putText((String) name).putText((String) value));
    } else {
      for (RecordComponent part : partsOf(given.getClass())) {
        write(out, part.getGenericType(), reflect(() -> part.getAccessor().invoke(given)));
      }
    }
  }

  Object read(Frame in, Type type) {
    if (type == Counters.class && !withCounters) {
      return NO_COUNTERS;
    }
    Scalar scalar = SCALARS.get(type);
    if (scalar != null) {
      return scalar.reader().apply(in);
    }
    if (type instanceof ParameterizedType collection) {
      return collection.getRawType() == Map.class ? readTexts(in) : readElements(in, collection);
    }
    Class<?> kind = (Class<?>) type;
    if (kind.isEnum()) {
      return in.readChoice(kind.getEnumConstants());
    }
    Object[] values =
        Arrays.stream(partsOf(kind)).map(part -> read(in, part.getGenericType())).toArray();
    // None of these records has a second constructor.
    return requireNonNull(reflect(() -> kind.getConstructors()[0].newInstance(values)));
  }

  /** Nothing is allocated by the count, so a false one merely runs into the end of the frame. */
  private Collection<Object> readElements(Frame in, ParameterizedType type) {
    List<Object> elements = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      elements.add(read(in, type.getActualTypeArguments()[0]));
    }
    return type.getRawType() == Set.class ? Set.copyOf(elements) : List.copyOf(elements);
  }

  private static Map<String, String> readTexts(Frame in) {
    Map<String, String> texts = new LinkedHashMap<>();
    for (int left = in.readInt(); left > 0; left--) {
      texts.put(in.readText(), in.readText());
    }
    return Collections.unmodifiableMap(texts);
  }

  private static RecordComponent[] partsOf(Class<?> kind) {
    return PARTS.computeIfAbsent(kind, Class::getRecordComponents);
  }

  /** Makes a reflective call, and throws what its target threw. */
  static @Nullable Object reflect(Reflection call) {
    try {
      return call.run();
    } catch (ReflectiveOperationException e) {
      throw e.getCause() instanceof RuntimeException thrown ? thrown : new IllegalStateException(e);
    }
  }
}
