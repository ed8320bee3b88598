package io.spillway.wire;

import io.spillway.admin.AdminException;
import io.spillway.admin.Counters;
import io.spillway.admin.Since;
import java.lang.reflect.Array;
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
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Writes and reads the admin interface's values. A record is its components in order, and a
 * collection is a count and its elements. The reader takes each type from the call's row in {@link
 * AdminCall}, and never from the bytes.
 *
 * @param edition the latest that both sides know. {@link Counters} came with 1, and later parts say
 *     {@link Since} when they travel.
 */
record AdminValues(int edition) {
  static final int LATEST_EDITION = 2;

  /** Reflection is slow, and a listing has tens of thousands of records. */
  private static final Map<Class<?>, RecordComponent[]> PARTS = new ConcurrentHashMap<>();

  /** A reply is built whole, in an array that doubles, so it must be a small part of the heap. */
  private static final long MAX_BYTES = Math.max(8 << 20, Runtime.getRuntime().maxMemory() / 32);

  private static final Counters NO_COUNTERS = new Counters(0, 0, 0, 0, 0);

  void write(FrameWriter out, @Nullable Object given) {
    if (given == null) {
      throw new AdminException(AdminException.Reason.BAD_REQUEST, "An argument is null.");
    }
    if (out.headLength() > MAX_BYTES) {
      throw new AdminException(
          AdminException.Reason.CONFLICT,
          "This would take over %sMB to send. Ask for less at once, or ask over HTTP, which streams its answers."
              .formatted(MAX_BYTES >> 20));
    }
    if (given instanceof String text) {
      out.putText(text);
    } else if (given instanceof Long number) {
      out.putLong(number);
    } else if (given instanceof Integer number) {
      out.putInt(number);
    } else if (given instanceof Double number) {
      out.putLong(Double.doubleToLongBits(number));
    } else if (given instanceof Boolean flag) {
      out.putFlag(flag);
    } else if (given instanceof Enum<?> choice) {
      out.putChoice(choice);
    } else if (given instanceof Collection<?> elements) {
      out.putInt(elements.size());
      elements.forEach(element -> write(out, element));
    } else if (given instanceof Map<?, ?> texts) {
      out.putInt(texts.size());
      texts.forEach((name, value) -> out.putText((String) name).putText((String) value));
    } else if (edition > 0 || !(given instanceof Counters)) {
      for (RecordComponent part : partsOf(given.getClass())) {
        if (travels(part)) {
          write(out, reflect(() -> part.getAccessor().invoke(given)));
        }
      }
    }
  }

  Object read(Frame in, Type type) {
    if (type instanceof ParameterizedType collection) {
      if (collection.getRawType() == Map.class) {
        return readTexts(in);
      }
      List<Object> elements = readElements(in, collection.getActualTypeArguments()[0]);
      return collection.getRawType() == Set.class ? Set.copyOf(elements) : elements;
    }
    Class<?> kind = (Class<?>) type;
    if (kind.isArray()) {
      return readElements(in, kind.getComponentType());
    } else if (kind.isEnum()) {
      return in.readChoice(kind.getEnumConstants());
    } else if (kind == Counters.class && edition == 0) {
      return NO_COUNTERS;
    }
    return switch (kind.getName()) {
      case "java.lang.String" -> in.readText();
      case "long" -> in.readLong();
      case "int" -> in.readInt();
      case "double" -> Double.longBitsToDouble(in.readLong());
      case "boolean" -> in.readFlag();
      default -> readRecord(in, kind);
    };
  }

  private Object readRecord(Frame in, Class<?> kind) {
    Object[] values =
        Arrays.stream(partsOf(kind))
            .map(part -> travels(part) ? read(in, part.getGenericType()) : absent(part.getType()))
            .toArray();
    // None of these records has a second constructor.
    return reflect(() -> kind.getConstructors()[0].newInstance(values));
  }

  private boolean travels(RecordComponent part) {
    Since since = edition < LATEST_EDITION ? part.getAnnotation(Since.class) : null;
    return since == null || since.value() <= edition;
  }

  private static Object absent(Class<?> kind) {
    if (kind == String.class) {
      return "";
    }
    if (kind == Map.class) {
      return Map.of();
    }
    return kind == List.class ? List.of() : Array.get(Array.newInstance(kind, 1), 0);
  }

  /** Nothing is allocated by the count, so a false one merely runs into the end of the frame. */
  private List<Object> readElements(Frame in, Type type) {
    List<Object> elements = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      elements.add(read(in, type));
    }
    return List.copyOf(elements);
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
  private static Object reflect(Callable<Object> call) {
    try {
      return call.call();
    } catch (Exception e) {
      throw e.getCause() instanceof RuntimeException thrown ? thrown : new IllegalStateException(e);
    }
  }
}
