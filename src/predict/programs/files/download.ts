import path from "node:path";
import { HOLE, reworded, sketchOf, type Word } from "../../shell/words.ts";
import type { Program, Programs } from "../run.ts";
import { writeTo } from "./write.ts";

const CURL = `o,output= O,remote-name remote-name-all J,remote-header-name output-dir= D,dump-header= c,cookie-jar= K,config=
  trace= trace-ascii= stderr= etag-save= H,header= d,data= data-raw= data-binary= data-urlencode= json= X,request= u,user=
  A,user-agent= e,referer= b,cookie= F,form= T,upload-file= w,write-out= m,max-time= x,proxy= r,range= C= E= U= Y= y= z=
  connect-timeout= retry= retry-delay= cacert= resolve=`;

const isFile = ({ text }: Word): boolean => text !== "-";

const curl: Program = (run) => {
  const options = run.options(CURL);
  const remoteName = (url: Word): Word => reworded(url, (text) => path.posix.basename(text.replace(/[?#].*/s, "")));
  const byUrl = options.has("remote-name", "remote-name-all") ? options.operands.map(remoteName) : [];
  const folder = options.value("output-dir");
  const located = (name: Word): Word => (folder ? reworded(name, (text) => `${sketchOf(folder)}/${text}`) : name);
  const logs = ["dump-header", "cookie-jar", "trace", "trace-ascii", "stderr", "etag-save"].flatMap((name) =>
    options.values(name),
  );
  for (const target of [...options.values("output"), ...byUrl].filter(isFile).map(located)) writeTo(run, target, HOLE);
  for (const target of logs.filter(isFile)) writeTo(run, target, HOLE);
  return options.has("config", "remote-header-name") ? run.opaque() : {};
};

/** Without `-O`, wget picks a file name that is not taken. */
const wget: Program = (run) => {
  const options = run.options("O,output-document= o,output-file= P= U= T= t= e= header= spider");
  for (const target of [...options.values("output-document"), ...options.values("output-file")].filter(isFile)) {
    writeTo(run, target, HOLE);
  }
  return options.has("output-document", "spider") ? {} : run.opaque();
};

export const DOWNLOADERS: Programs = { curl, wget };
