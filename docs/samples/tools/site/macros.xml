<macros>
  <token name="@VERSION@">2.4</token>
  <xml name="count" tokens="name" token_most="100">
    <param name="@NAME@" type="integer" value="2" min="1" max="@MOST@"/>
  </xml>
</macros>
