package io.spillway.client.message;

import static java.io.ObjectStreamConstants.SC_EXTERNALIZABLE;
import static java.io.ObjectStreamConstants.SC_WRITE_METHOD;
import static java.io.ObjectStreamConstants.TC_ARRAY;
import static java.io.ObjectStreamConstants.TC_BLOCKDATA;
import static java.io.ObjectStreamConstants.TC_BLOCKDATALONG;
import static java.io.ObjectStreamConstants.TC_CLASS;
import static java.io.ObjectStreamConstants.TC_CLASSDESC;
import static java.io.ObjectStreamConstants.TC_ENDBLOCKDATA;
import static java.io.ObjectStreamConstants.TC_ENUM;
import static java.io.ObjectStreamConstants.TC_LONGSTRING;
import static java.io.ObjectStreamConstants.TC_NULL;
import static java.io.ObjectStreamConstants.TC_OBJECT;
import static java.io.ObjectStreamConstants.TC_PROXYCLASSDESC;
import static java.io.ObjectStreamConstants.TC_REFERENCE;
import static java.io.ObjectStreamConstants.TC_STRING;
import static java.io.ObjectStreamConstants.baseWireHandle;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.StreamCorruptedException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where each object of a serialized body ends, and which are keys of a set or map. {@code
 * ObjectInputStream} tells neither what it is filling nor what a back reference refers to, so this
 * follows the grammar of the serialization specification, in linear time and loading no class.
 */
final class SerialOutline {
  private static final int STREAM_HEADER_BYTES = 4;
  private static final int MAX_SUPERCLASSES = 200;

  /**
   * An object that the stream makes, or a back reference that is a key.
   *
   * @param end the offset in the body of the byte after it
   * @param keyOf the container that will hash or compare it, if one will
   */
  record Item(int end, Handle handle, boolean isReference, @Nullable KeyTable keyOf) {}

  /** What a back reference can refer to. */
  static final class Handle {
    /** An object's class, or the class that this describes. */
    private @Nullable Descriptor type;

    private boolean isDescriptor;

    /** Null until the object has been read. */
    @Nullable Object value;

    private @Nullable KeyTable table;

    void finish(@Nullable Object object) {
      value = object;
      if (table != null) {
        table.finish();
      }
    }

    boolean isUnfinishedJdkObject() {
      return value == null && !isDescriptor && type != null && type.name.startsWith("java.util.");
    }
  }

  private record Descriptor(
      String name,
      int flags,
      int primitiveBytes,
      int objectFields,
      @Nullable Descriptor parent,
      int superclasses) {}

  /** In the order in which the stream finishes them. */
  final List<Item> items = new ArrayList<>();

  /** In the order in which the stream starts them. */
  final List<KeyTable> tables = new ArrayList<>();

  private final List<Handle> handles = new ArrayList<>();
  private final ByteBuffer in;

  /** Goes as far as the grammar holds, which is to the end unless a class writes its own way. */
  SerialOutline(byte[] bytes, int offset, int length) {
    in = ByteBuffer.wrap(bytes, offset, length).slice();
    try {
      skip(STREAM_HEADER_BYTES);
      object(null);
    } catch (IOException | BufferUnderflowException unreadable) {
      // The stream reports a damaged body better, and HashingBudget notices a short outline.
    }
  }

  private void object(@Nullable KeyTable keyOf) throws IOException {
    byte tag = in.get();
    switch (tag) {
      case TC_NULL -> {}
      case TC_REFERENCE -> {
        Handle earlier = reference();
        if (keyOf != null) {
          items.add(new Item(in.position(), earlier, true, keyOf));
        }
      }
      case TC_CLASSDESC, TC_PROXYCLASSDESC -> newDescriptor(tag);
      case TC_CLASS -> {
        requiredDescriptor();
        newHandle();
      }
      default -> {
        Handle made = newObject(tag);
        items.add(new Item(in.position(), made, false, keyOf));
      }
    }
  }

  private Handle newObject(byte tag) throws IOException {
    if (tag == TC_STRING || tag == TC_LONGSTRING) {
      skip(tag == TC_STRING ? in.getChar() : in.getLong());
      return newHandle();
    }
    if (tag != TC_OBJECT && tag != TC_ARRAY && tag != TC_ENUM) {
      throw new StreamCorruptedException();
    }
    Descriptor type = requiredDescriptor();
    Handle handle = newHandle();
    handle.type = type;
    if (tag == TC_ENUM) {
      name();
    } else if (tag == TC_ARRAY) {
      elements(type);
    } else if ((type.flags & SC_EXTERNALIZABLE) != 0) {
      customData(null);
    } else {
      classData(type, handle);
    }
    return handle;
  }

  private void elements(Descriptor array) throws IOException {
    int length = in.getInt();
    int size = array.name.length() == 2 ? primitiveSize(array.name.charAt(1)) : 0;
    if (size > 0) {
      skip((long) size * length);
    } else {
      for (int i = 0; i < length; i++) {
        object(null);
      }
    }
  }

  private void classData(Descriptor type, Handle owner) throws IOException {
    if (type.parent != null) {
      classData(type.parent, owner);
    }
    skip(type.primitiveBytes);
    int onlyInt =
        type.primitiveBytes == Integer.BYTES ? in.getInt(in.position() - Integer.BYTES) : -1;
    for (int i = 0; i < type.objectFields; i++) {
      object(null);
    }
    if ((type.flags & SC_WRITE_METHOD) != 0) {
      KeyTable table = KeyTable.of(type.name, onlyInt, in.position());
      if (table != null) {
        tables.add(table);
        owner.table = table;
      }
      customData(table);
    }
  }

  private void customData(@Nullable KeyTable table) throws IOException {
    int objects = 0;
    for (byte tag = in.get(); tag != TC_ENDBLOCKDATA; tag = in.get()) {
      if (tag == TC_BLOCKDATA) {
        skip(Byte.toUnsignedInt(in.get()));
      } else if (tag == TC_BLOCKDATALONG) {
        skip(in.getInt());
      } else {
        in.position(in.position() - 1);
        object(table != null && table.isKey(objects) ? table : null);
        objects++;
      }
    }
  }

  private Descriptor requiredDescriptor() throws IOException {
    Descriptor type = descriptor();
    if (type == null) {
      throw new StreamCorruptedException();
    }
    return type;
  }

  private @Nullable Descriptor descriptor() throws IOException {
    byte tag = in.get();
    if (tag == TC_NULL) {
      return null;
    }
    if (tag == TC_CLASSDESC || tag == TC_PROXYCLASSDESC) {
      return newDescriptor(tag);
    }
    Handle earlier = tag == TC_REFERENCE ? reference() : null;
    if (earlier == null || !earlier.isDescriptor) {
      throw new StreamCorruptedException();
    }
    return earlier.type;
  }

  private Descriptor newDescriptor(byte tag) throws IOException {
    Handle handle = newHandle();
    String name = "";
    int flags = 0;
    int primitiveBytes = 0;
    int objectFields = 0;
    if (tag == TC_PROXYCLASSDESC) {
      for (int interfaces = in.getInt(); interfaces > 0; interfaces--) {
        skip(in.getChar());
      }
    } else {
      name = text();
      skip(Long.BYTES);
      flags = in.get();
      for (int fields = in.getShort(); fields > 0; fields--) {
        int size = primitiveSize((char) in.get());
        skip(in.getChar());
        primitiveBytes += size;
        if (size == 0) {
          objectFields++;
          name();
        }
      }
    }
    customData(null);
    Descriptor parent = descriptor();
    int superclasses = parent == null ? 0 : parent.superclasses + 1;
    if (superclasses > MAX_SUPERCLASSES) {
      throw new StreamCorruptedException();
    }
    var type = new Descriptor(name, flags, primitiveBytes, objectFields, parent, superclasses);
    handle.type = type;
    handle.isDescriptor = true;
    return type;
  }

  /** Reads a type's or enum constant's name, which no filter sees but a key may refer to. */
  private void name() throws IOException {
    switch (in.get()) {
      case TC_REFERENCE -> reference();
      case TC_STRING -> newHandle().value = text();
      default -> throw new StreamCorruptedException();
    }
  }

  private String text() throws IOException {
    int start = in.position();
    skip(in.getChar());
    var bytes =
        new ByteArrayInputStream(in.array(), in.arrayOffset() + start, in.position() - start);
    return new DataInputStream(bytes).readUTF();
  }

  private Handle newHandle() {
    var handle = new Handle();
    handles.add(handle);
    return handle;
  }

  private Handle reference() throws IOException {
    int index = in.getInt() - baseWireHandle;
    if (index < 0 || index >= handles.size()) {
      throw new StreamCorruptedException();
    }
    return handles.get(index);
  }

  private void skip(long count) throws IOException {
    if (count < 0 || count > in.remaining()) {
      throw new StreamCorruptedException();
    }
    in.position(in.position() + (int) count);
  }

  /** Returns 0 for the code of an object or an array. */
  private static int primitiveSize(char code) {
    return switch (code) {
      case 'B', 'Z' -> 1;
      case 'C', 'S' -> 2;
      case 'I', 'F' -> 4;
      case 'J', 'D' -> 8;
      default -> 0;
    };
  }
}
