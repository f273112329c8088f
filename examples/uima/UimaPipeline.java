import java.io.File;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;
import org.apache.uima.UIMAFramework;
import org.apache.uima.analysis_engine.AnalysisEngine;
import org.apache.uima.analysis_engine.AnalysisEngineDescription;
import org.apache.uima.cas.CAS;
import org.apache.uima.cas.text.AnnotationFS;
import org.apache.uima.resource.metadata.TypeSystemDescription;
import org.apache.uima.util.CasCreationUtils;
import org.apache.uima.util.XMLInputSource;

/** Plain UIMA, with no uimaFIT. Arguments: the server's URL, Pipeline.xml, and a note. */
public class UimaPipeline {
  public static void main(String[] arguments) throws Exception {
    AnalysisEngineDescription pipeline =
        UIMAFramework.getXMLParser()
            .parseAnalysisEngineDescription(new XMLInputSource(new File(arguments[1])));
    pipeline
        .getAnalysisEngineMetaData()
        .getConfigurationParameterSettings()
        .setParameterValue("ServerUrl", arguments[0]);
    AnalysisEngine engine = UIMAFramework.produceAnalysisEngine(pipeline);

    // In a real pipeline, the components that read the sentences declare their type.
    TypeSystemDescription own =
        UIMAFramework.getResourceSpecifierFactory().createTypeSystemDescription();
    own.addType("org.example.Sentence", "A sentence.", CAS.TYPE_NAME_ANNOTATION);
    CAS cas = CasCreationUtils.createCas(Arrays.asList(pipeline, own));

    byte[] note = Files.readAllBytes(Paths.get(arguments[2]));
    cas.setDocumentText(new String(note, StandardCharsets.UTF_8));
    engine.process(cas);
    for (AnnotationFS each : cas.getAnnotationIndex()) {
      if (!each.equals(cas.getDocumentAnnotation())) {
        String type = each.getType().getShortName();
        String text = each.getCoveredText().replaceAll("\\s+", " ");
        System.out.println(type + "\t" + each.getBegin() + "\t" + each.getEnd() + "\t" + text);
      }
    }
    engine.destroy();
  }
}
