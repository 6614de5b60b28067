package dev.hubcap.router.rules;

import dev.cel.checker.CelStandardDeclarations;
import dev.cel.common.CelAbstractSyntaxTree;
import dev.cel.common.CelOptions;
import dev.cel.common.CelValidationException;
import dev.cel.common.ast.CelReference;
import dev.cel.common.types.CelKind;
import dev.cel.common.types.CelType;
import dev.cel.common.types.ListType;
import dev.cel.common.types.MapType;
import dev.cel.common.types.NullableType;
import dev.cel.common.types.SimpleType;
import dev.cel.compiler.CelCompilerBuilder;
import dev.cel.compiler.CelCompilerFactory;
import dev.cel.extensions.CelExtensions;
import dev.cel.parser.CelStandardMacro;
import dev.cel.runtime.CelEvaluationException;
import dev.cel.runtime.CelRuntime;
import dev.cel.runtime.CelRuntimeFactory;
import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.RuleException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A CEL expression over one version of a table. Its failures are {@link RuleException}s. */
final class Expression {
  private static final String ROW = "row";
  private static final String NODE = "node.";
  private static final CelOptions OPTIONS =
      CelOptions.current()
          .enableHeterogeneousNumericComparisons(true)
          .comprehensionMaxIterations(100_000)
          .build();
  private static final CelRuntime RUNTIME =
      CelRuntimeFactory.plannerRuntimeBuilder()
          .setOptions(OPTIONS)
          .addLibraries(CelExtensions.strings(), CelExtensions.math())
          .build();

  private static final int MOST_COMPILED = 1_000;
  private static final Map<Source, CelAbstractSyntaxTree> COMPILED = new ConcurrentHashMap<>();

  private final String label;
  private final Map<String, Object> vars = new HashMap<>();
  private final Map<String, Variable> columns = new LinkedHashMap<>();
  private final CelAbstractSyntaxTree tree;
  private final CelRuntime.Program program;

  /** The stores of a group differ only in their variables' values, and share one compilation. */
  private record Source(String text, Map<String, CelType> declared) {}

  private record Variable(int place, ValueKind kind) {
    Object in(Row row) {
      return kind.read(row.text(place));
    }
  }

  /** The label says where the file has the expression. */
  Expression(String label, String text, Scope scope) {
    this.label = scope.isEvents() ? label : label + " on " + scope.version().name();
    scope.vars().forEach((name, value) -> vars.put(NODE + name, value));
    if (scope.isEvents()) {
      columns.put("event", new Variable(0, ValueKind.STRING));
      columns.put("payload", new Variable(1, ValueKind.PAYLOAD));
    } else {
      scope
          .names()
          .forEach(
              (name, place) ->
                  columns.put(
                      name,
                      new Variable(
                          place, ValueKind.of(scope.version().columns().get(place).type()))));
    }
    try {
      this.tree = compile(new Source(text, declared()));
      this.program = RUNTIME.createProgram(tree);
    } catch (CelValidationException e) {
      throw failure(explain(e.getErrors().get(0).getMessage()), e);
    } catch (CelEvaluationException e) {
      throw failure(String.valueOf(e.getMessage()), e);
    }
  }

  /** An expression that must give true or false. */
  static Expression condition(String label, String text, Scope scope) {
    Expression condition = new Expression(label, text, scope);
    if (condition.resultKind() != CelKind.BOOL && condition.resultKind() != CelKind.DYN) {
      throw condition.wrongResult("true or false");
    }
    return condition;
  }

  /** An expression that must give a value for a column. */
  static Expression value(String label, String text, Scope scope, String sqlType) {
    Expression value = new Expression(label, text, scope);
    if (!ValueText.fits(value.resultKind(), sqlType)) {
      throw value.wrongResult("a value of type " + sqlType);
    }
    return value;
  }

  boolean holdsOf(Row row) {
    if (evaluate(row) instanceof Boolean holds) {
      return holds;
    }
    throw failure("it gives neither true nor false" + nullsIn(row), null);
  }

  @Nullable String textOf(Row row, String sqlType) {
    try {
      return ValueText.of(evaluate(row), sqlType);
    } catch (IllegalArgumentException e) {
      throw failure(String.valueOf(e.getMessage()), e);
    }
  }

  private Object evaluate(Row row) {
    try {
      return program.eval(name -> find(name, row));
    } catch (CelEvaluationException e) {
      // CEL's own message can hold the row's values, and ours reaches logs.
      throw failure(
          e.getErrorCode().name().toLowerCase(Locale.ROOT).replace('_', ' ') + nullsIn(row), null);
    }
  }

  private Optional<Object> find(String name, Row row) {
    Variable column = columns.get(name);
    if (column != null) {
      return Optional.of(column.in(row));
    }
    if (name.equals(ROW)) {
      return Optional.of(
          columns.entrySet().stream()
              .collect(Collectors.toMap(Map.Entry::getKey, entry -> entry.getValue().in(row))));
    }
    return Optional.ofNullable(vars.get(name));
  }

  private Map<String, CelType> declared() {
    Map<String, CelType> declared = new HashMap<>();
    declared.put(ROW, MapType.create(SimpleType.STRING, SimpleType.DYN));
    vars.forEach((name, value) -> declared.put(name, typeOf(value)));
    columns.forEach((name, column) -> declared.put(name, column.kind().declared()));
    return declared;
  }

  private static CelAbstractSyntaxTree compile(Source source) throws CelValidationException {
    CelAbstractSyntaxTree tree = COMPILED.get(source);
    if (tree == null) {
      tree = compiler(source.declared()).build().compile(source.text()).getAst();
      if (COMPILED.size() >= MOST_COMPILED) {
        COMPILED.clear();
      }
      COMPILED.put(source, tree);
    }
    return tree;
  }

  private static CelCompilerBuilder compiler(Map<String, CelType> declared) {
    CelCompilerBuilder compiler =
        CelCompilerFactory.standardCelCompilerBuilder()
            .setOptions(OPTIONS)
            .setStandardMacros(CelStandardMacro.STANDARD_MACROS)
            .addLibraries(CelExtensions.strings(), CelExtensions.math())
            // A column may be called type or list, as CEL's own identifiers are.

            .setStandardDeclarations(
                CelStandardDeclarations.newBuilder()
                    .filterIdentifiers(own -> !declared.containsKey(own.identDecl().name()))
                    .build());
    declared.forEach(compiler::addVar);
    return compiler;
  }

  private static CelType typeOf(Object value) {
    if (value instanceof List<?> items) {
      List<CelType> types = items.stream().map(Expression::typeOf).distinct().toList();
      return ListType.create(types.size() == 1 ? types.get(0) : SimpleType.DYN);
    }
    if (value instanceof Number) {
      return value instanceof Long ? SimpleType.INT : SimpleType.DOUBLE;
    }
    return value instanceof Boolean ? SimpleType.BOOL : SimpleType.STRING;
  }

  private CelKind resultKind() {
    CelType type = tree.getResultType();
    return (type instanceof NullableType nullable ? nullable.targetType() : type).kind();
  }

  private String explain(String message) {
    Matcher unknown = Pattern.compile("undeclared reference to '([^']*)'").matcher(message);
    if (unknown.find()) {
      return unknown.group(1).equals("node")
          ? "it names a variable that the node lacks; the node has "
              + String.join(", ", new TreeSet<>(vars.keySet()))
          : "there is no column or function %s; the columns are %s"
              .formatted(unknown.group(1), String.join(", ", columns.keySet()));
    }
    Matcher mismatch =
        Pattern.compile("no matching overload for '[_@]*(.*?)_*' applied to '(.*?)'")
            .matcher(message);
    return mismatch.find()
        ? "wrong type: %s does not take %s"
            .formatted(mismatch.group(1), mismatch.group(2).replaceAll("wrapper\\((\\w+)\\)", "$1"))
        : message;
  }

  private String nullsIn(Row row) {
    return tree.getReferenceMap().values().stream()
        .map(CelReference::name)
        .filter(name -> columns.get(name) != null && row.value(columns.get(name).place()) == null)
        .findFirst()
        .map(name -> "; %1$s is NULL, so test %1$s != null first".formatted(name))
        .orElse("");
  }

  private RuleException wrongResult(String expected) {
    return failure(
        "wrong type: it gives %s, not %s"
            .formatted(resultKind().name().toLowerCase(Locale.ROOT), expected),
        null);
  }

  private RuleException failure(String why, @Nullable Throwable cause) {
    return new RuleException("%s: %s.".formatted(label, why), cause);
  }
}
