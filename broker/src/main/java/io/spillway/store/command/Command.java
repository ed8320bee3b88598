package io.spillway.store.command;

import io.spillway.journal.JournalRecord;
import io.spillway.journal.Payload;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.List;

/** One durable change. Its first byte on disk is its type. */
public sealed interface Command extends Payload
    permits AddMessageCommand,
        CopyMessageCommand,
        RemoveMessageCommand,
        ReturnMessageCommand,
        HoldMessageCommand,
        CommitCommand,
        RollbackCommand,
        DefineCommand,
        DeleteCommand,
        HorizonCommand,
        AppendNumberCommand {

  /** Calls the visitor's method for this type, with where this command lies in the journal. */
  void accept(CommandVisitor visitor, long location);

  /**
   * Deserializes a command.
   *
   * @throws IllegalArgumentException if the bytes are not one whole command
   */
  static Command read(ByteBuffer in) {
    return read(in, List.of());
  }

  /** As {@link #read(ByteBuffer)}, but leaves a long message in its pieces. */
  static Command read(JournalRecord record) {
    List<ByteBuffer> pieces = record.pieces();
    return pieces.size() > 1 && AddMessageCommand.startsIn(pieces.get(0))
        ? read(pieces.get(0), pieces.subList(1, pieces.size()))
        : read(record.payload());
  }

  private static Command read(ByteBuffer in, List<ByteBuffer> rest) {
    try {
      byte type = in.get();
      Command command =
          switch (type) {
            case AddMessageCommand.TYPE -> AddMessageCommand.read(in, rest);
            case CopyMessageCommand.TYPE ->
                new CopyMessageCommand(AddMessageCommand.read(in, rest));
            case RemoveMessageCommand.TYPE -> new RemoveMessageCommand(in.getLong(), in.getLong());
            case ReturnMessageCommand.TYPE ->
                new ReturnMessageCommand(in.getLong(), in.getLong(), in.getInt(), in.getLong());
            case HoldMessageCommand.TYPE ->
                new HoldMessageCommand(in.getLong(), in.getLong(), in.getLong());
            case CommitCommand.TYPE -> new CommitCommand(in.getLong(), in.getLong(), in.getLong());
            case RollbackCommand.TYPE -> new RollbackCommand(in.getLong());
            case DefineCommand.TYPE -> DefineCommand.read(in);
            case DeleteCommand.TYPE -> new DeleteCommand(in.getLong());
            case HorizonCommand.TYPE -> new HorizonCommand(in.getLong(), in.getLong());
            case AppendNumberCommand.TYPE -> new AppendNumberCommand(in.getLong());
            default -> throw new IllegalArgumentException("There is no command of type " + type);
          };
      if (in.hasRemaining()) {
        throw new IllegalArgumentException("A command of type " + type + " is too long");
      }
      return command;
    } catch (BufferUnderflowException | IndexOutOfBoundsException e) {
      throw new IllegalArgumentException("A command is cut short", e);
    }
  }
}
