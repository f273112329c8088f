import com.google.gson.*;
import edu.stanford.nlp.pipeline.*;
import java.io.*;
import java.util.*;
import org.apache.ctakes.core.ae.*;
import org.apache.ctakes.typesystem.type.textspan.Sentence;
import org.apache.uima.analysis_engine.AnalysisEngine;
import org.apache.uima.fit.factory.*;
import org.apache.uima.fit.util.JCasUtil;
import org.apache.uima.jcas.JCas;

/** Runs "CoreNLP" or "cTAKES" as split.py runs the Python splitters. */
public class Split {
  interface Splitter {
    List<int[]> split(String text) throws Exception;
  }

  static Splitter coreNlp() {
    Properties settings = new Properties();
    settings.setProperty("annotators", "tokenize,ssplit");
    StanfordCoreNLP pipeline = new StanfordCoreNLP(settings);
    return text ->
        pipeline.processToCoreDocument(text).sentences().stream()
            .map(each -> new int[] {each.charOffsets().first, each.charOffsets().second})
            .toList();
  }

  static Splitter ctakes() throws Exception {
    AnalysisEngine engine =
        AnalysisEngineFactory.createEngine(
            AnalysisEngineFactory.createEngineDescription(
                AnalysisEngineFactory.createEngineDescription(SimpleSegmentAnnotator.class),
                AnalysisEngineFactory.createEngineDescription(SentenceDetector.class)));
    JCas cas = engine.newJCas();
    return text -> {
      cas.reset();
      cas.setDocumentText(text);
      engine.process(cas);
      return JCasUtil.select(cas, Sentence.class).stream()
          .map(each -> new int[] {each.getBegin(), each.getEnd()})
          .toList();
    };
  }

  public static void main(String[] arguments) throws Exception {
    PrintStream output = System.out;
    System.setOut(System.err); // both log there
    Splitter splitter = arguments[0].equals("CoreNLP") ? coreNlp() : ctakes();
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
    for (String line; (line = input.readLine()) != null; ) {
      JsonObject document = JsonParser.parseString(line).getAsJsonObject();
      String text = document.remove("text").getAsString();
      List<int[]> spans = splitter.split(text);
      for (int[] span : spans) Arrays.setAll(span, at -> text.codePointCount(0, span[at]));
      document.add("sentences", new Gson().toJsonTree(spans));
      output.println(document);
    }
  }
}
