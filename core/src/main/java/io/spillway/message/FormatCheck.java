package io.spillway.message;

/** Checks untrusted bytes, so that no later read of the message can fail. Decodes no body. */
final class FormatCheck {
  /** A char takes at most three bytes. */
  private static final int MAX_ADDRESS_BYTES = 3 * Address.MAX_NAME_LENGTH;

  private FormatCheck() {}

  static void check(EncodedMessage message) {
    checkFixedHeader(message);
    checkVariableHeaders(message);
    checkProperties(message);
    checkBody(message);
  }

  private static void checkFixedHeader(EncodedMessage message) {
    byte[] bytes = message.bytes();
    if (bytes.length > 0 && bytes[Layout.VERSION_AT] != Layout.VERSION) {
      throw new MalformedMessageException(
          "its format version is %s, and this Spillway reads version %s"
              .formatted(Byte.toUnsignedInt(bytes[Layout.VERSION_AT]), Layout.VERSION));
    }
    require(bytes.length >= Layout.HEADER_SIZE, "it is shorter than a header");
    require(!message.has(~Layout.ALL_FLAGS), "an unknown flag is set");
    require(
        message.priority() >= 0 && message.priority() <= Layout.MAX_PRIORITY,
        "its priority is not from 0 to 9");
    require(
        message.timestamp() >= 0 && message.expiration() >= 0 && message.deliveryTime() >= 0,
        "a time is negative");
    require(
        Layout.HEADER_SIZE <= message.propertiesOffset()
            && message.propertiesOffset() <= message.bodyOffset()
            && message.bodyOffset() <= bytes.length,
        "its sections overlap or lie outside it");
  }

  private static void checkVariableHeaders(EncodedMessage message) {
    FieldReader fields = message.variableHeaders();
    for (int address = 0; address < 2; address++) {
      if (fields.nextByte() != Layout.NO_ADDRESS) {
        fields.checkString(MAX_ADDRESS_BYTES);
      }
    }
    checkName(message.destination());
    Address replyTo = message.replyTo();
    if (replyTo != null) {
      checkName(replyTo);
    }
    require(
        isText(fields.peekTag()) || fields.peekTag() == Layout.BYTES,
        "its correlation id is neither text nor bytes");
    fields.checkValue();
    require(isText(fields.peekTag()), "its type is not text");
    fields.checkValue();
    require(isText(fields.peekTag()), "its id is not text");
    require(fields.peekTag() == Layout.NULL || !message.has(Layout.COMPACT_ID), "it has two ids");
    fields.checkValue();
    require(!fields.hasMore(), "stray bytes follow its headers");
  }

  private static boolean isText(byte tag) {
    return tag == Layout.NULL || tag == Layout.STRING;
  }

  private static void checkName(Address address) {
    require(Address.isValidName(address.name()), "a destination's name is empty or too long");
  }

  private static void checkProperties(EncodedMessage message) {
    FieldReader fields = message.envelopeAndProperties();
    while (fields.hasMore()) {
      fields.checkString(Layout.MAX_SIZE);
      require(
          fields.peekTag() != Layout.CHAR && fields.peekTag() != Layout.BYTES,
          "a property is a char or a byte array");
      fields.checkValue();
    }
    require(
        message.has(Layout.GROUPED) == message.hasProperty(PropertyName.GROUP_ID)
            && message.has(Layout.HAS_DUPLICATE_ID)
                == message.hasProperty(PropertyName.DUPLICATE_ID),
        "its flags and its properties disagree");
    require(
        !(message.has(Layout.GROUPED) && isNested(message, PropertyName.GROUP_ID))
            && !(message.has(Layout.HAS_DUPLICATE_ID)
                && isNested(message, PropertyName.DUPLICATE_ID)),
        "its group or its duplicate id is a map or a list");
  }

  private static boolean isNested(EncodedMessage message, PropertyName name) {
    FieldReader fields = message.propertyFields();
    return fields.seek(name) && FieldReader.isNested(fields.peekTag());
  }

  private static void checkBody(EncodedMessage message) {
    BodyType type = message.bodyType();
    if (type == BodyType.NONE || message.hasNullBody()) {
      require(
          message.bodyLength() == 0 && !message.hasBodyPointer(),
          "it has a body where it should have none");
    } else if (message.hasBodyPointer()) {
      require(message.bodyLength() == BodyPointer.BYTES, "its body pointer has the wrong size");
      long length = message.fullBodyLength();
      require(length >= 0 && length <= BodyPointer.MAX_LENGTH, "its body's length is impossible");
    } else if (type == BodyType.TEXT) {
      require(
          Text.isWellFormed(message.bytes(), message.bodyOffset(), message.bodyLength()),
          "its body is not text");
    } else if (type == BodyType.MAP || type == BodyType.STREAM) {
      FieldReader fields = message.bodyFields();
      while (fields.hasMore()) {
        if (type == BodyType.MAP) {
          fields.checkString(Layout.MAX_SIZE);
        } else {
          require(!FieldReader.isNested(fields.peekTag()), "its stream holds a map or a list");
        }
        fields.checkValue();
      }
    }
  }

  private static void require(boolean condition, String reason) {
    if (!condition) {
      throw new MalformedMessageException(reason);
    }
  }
}
